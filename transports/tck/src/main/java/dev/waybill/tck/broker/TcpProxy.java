package dev.waybill.tck.broker;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/** Forwards one loopback port to another, until told to fail as a network does. */
public final class TcpProxy implements AutoCloseable {
    private final int targetPort;
    private final ServerSocket listener;
    private final List<Link> links = new CopyOnWriteArrayList<>();
    private boolean silent;
    private boolean slow;
    private boolean refusing;
    private volatile CompletableFuture<?> released = CompletableFuture.completedFuture(null);

    private TcpProxy(int targetPort) throws IOException {
        this.targetPort = targetPort;
        this.listener = new ServerSocket();
        listener.bind(Loopback.address(Loopback.freePort()));
    }

    /** Starts forwarding to a port on {@link Loopback#HOST}. */
    public static TcpProxy to(int targetPort) {
        try {
            TcpProxy proxy = new TcpProxy(targetPort);
            spawn(proxy::acceptAll);
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The port that clients connect to. */
    public int port() {
        return listener.getLocalPort();
    }

    /** How many connections it has accepted since it started. */
    public int accepted() {
        return links.size();
    }

    /** Whether a connection is open that has not been silenced. */
    public boolean isInUse() {
        return links.stream().anyMatch(link -> !link.silenced && !link.client.isClosed());
    }

    /** Discards whatever either side sends, a close included, on open connections and on new ones. */
    public synchronized void silence() {
        silent = true;
        links.forEach(link -> link.silenced = true);
    }

    /**
     * Holds back whatever either side sends, a close included, until {@link #resume()}. No byte is lost, as when TCP
     * retransmits after a network has been split.
     */
    public synchronized void hold() {
        if (released.isDone()) {
            released = new CompletableFuture<>();
        }
    }

    /** Closes every open connection, and each new one until {@link #resume()}. */
    public synchronized void refuse() {
        refusing = true;
        disconnect();
    }

    /** Forwards new and held connections again. Those that were silenced stay so, since they have lost bytes. */
    public synchronized void resume() {
        silent = false;
        refusing = false;
        released.complete(null);
    }

    /** Makes new connections carry 64 MB a second at most. */
    public synchronized void throttle() {
        slow = true;
    }

    /** Closes every open connection, on both sides. */
    public synchronized void disconnect() {
        links.forEach(Link::close);
    }

    @Override
    public synchronized void close() {
        closeQuietly(listener);
        disconnect();
        released.complete(null);
    }

    private void acceptAll() {
        try {
            while (true) {
                admit(new Link(listener.accept()));
            }
        } catch (IOException e) {
            close();
        }
    }

    private synchronized void admit(Link link) {
        link.silenced = silent;
        link.slow = slow;
        links.add(link);
        if (refusing || listener.isClosed()) {
            link.close();
        } else {
            link.open(targetPort);
        }
    }

    private static void spawn(Runnable work) {
        Thread thread = new Thread(work, "tcp-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // It is unusable either way.
        }
    }

    private final class Link {
        private final Socket client;
        private final Socket server = new Socket();
        private volatile boolean silenced;
        private boolean slow;

        Link(Socket client) {
            this.client = client;
        }

        void open(int targetPort) {
            try {
                server.connect(Loopback.address(targetPort));
                server.setTcpNoDelay(true);
                client.setTcpNoDelay(true);
                spawn(() -> pump(client, server));
                spawn(() -> pump(server, client));
            } catch (IOException e) {
                close();
            }
        }

        void close() {
            closeQuietly(client);
            closeQuietly(server);
        }

        private void pump(Socket from, Socket to) {
            byte[] buffer = new byte[16 * 1024];
            try {
                int length;
                while ((length = from.getInputStream().read(buffer)) >= 0) {
                    released.join();
                    if (!silenced) {
                        to.getOutputStream().write(buffer, 0, length);
                    }
                    if (slow) {
                        LockSupport.parkNanos(length * 16L);
                    }
                }
            } catch (IOException ignored) {
                // A reset ends the connection just as a close does.
            }
            released.join();
            if (!silenced) {
                close();
            }
        }
    }
}
