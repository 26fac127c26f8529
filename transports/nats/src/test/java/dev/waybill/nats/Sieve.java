package dev.waybill.nats;

import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.NatsServer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;

/** Forwards one connection to a server, but for chosen messages, as a cluster loses those on their way to a dead leader. */
final class Sieve implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private final Queue<String> doomed = new ConcurrentLinkedQueue<>();
    private final Map<String, Runnable> interludes = new ConcurrentHashMap<>();

    Sieve(NatsServer server) throws IOException {
        spawn(() -> {
            try (Socket client = listener.accept();
                    Socket target = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
                client.setTcpNoDelay(true);
                target.setTcpNoDelay(true);
                spawn(() -> target.getInputStream().transferTo(client.getOutputStream()));
                return sift(new BufferedInputStream(client.getInputStream()), target.getOutputStream());
            }
        });
    }

    String url() {
        return "nats://" + Loopback.HOST + ":" + listener.getLocalPort();
    }

    /** Loses the next message whose subject starts so. */
    void lose(String... prefixes) {
        doomed.addAll(List.of(prefixes));
    }

    /** Holds up the next message with such a subject, and all behind it, until the action has run. */
    void before(String subjectRegex, Runnable action) {
        interludes.put(subjectRegex, action);
    }

    boolean hasLostAll() {
        return doomed.isEmpty();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    /** One line of the protocol with its end, or nothing at the end of the stream. */
    static String line(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next >= 0; next = next == '\n' ? -1 : in.read()) {
            line.append((char) next);
        }
        return line.toString();
    }

    private boolean sift(InputStream in, OutputStream out) throws IOException {
        for (String line = line(in); !line.isEmpty(); line = line(in)) {
            String[] words = line.strip().split(" ", -1);
            boolean message = words[0].endsWith("PUB");
            byte[] rest = in.readNBytes(message ? Integer.parseInt(words[words.length - 1]) + 2 : 0);
            for (String regex : List.copyOf(interludes.keySet())) {
                if (message && words[1].matches(regex)) {
                    interludes.remove(regex).run();
                }
            }
            if (!message || !doomed.removeIf(prefix -> words[1].startsWith(prefix))) {
                out.write(line.getBytes(StandardCharsets.ISO_8859_1));
                out.write(rest);
            }
        }
        return true;
    }

    /** A fault ends the connection, which is all that a test needs to know of it. */
    private static void spawn(Callable<?> work) {
        Thread thread = new Thread(new FutureTask<>(work), "sieve");
        thread.setDaemon(true);
        thread.start();
    }
}
