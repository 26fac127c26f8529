package dev.waybill.tck.broker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** The only address that test servers use, and its ports. */
public final class Loopback {
    /** The address. */
    public static final String HOST = "127.0.0.1";

    private static final int FIRST_PORT = 10_000;
    private static final int FIRST_EPHEMERAL_PORT = 32_768;

    /** Each byte of this file stands for a port. A JVM locks those that it uses, until it exits. */
    private static final FileChannel RESERVATIONS = openReservations();

    /** Kept, since the JVM may forget a lock that nothing refers to. */
    private static final Map<Integer, FileLock> TAKEN = new HashMap<>();

    private Loopback() {}

    /**
     * A free port that no test JVM on this machine has been given. It lies below the ephemeral range, so no outgoing
     * connection can take it while its server is down.
     */
    public static int freePort() {
        for (int tries = 0; tries < 1000; tries++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST_PORT, FIRST_EPHEMERAL_PORT);
            if (reserve(port) && canBind(port)) {
                return port;
            }
        }
        throw new IllegalStateException("Found no free port on " + HOST + " below " + FIRST_EPHEMERAL_PORT);
    }

    /** Whether a server accepts connections on the port. */
    public static boolean accepts(int port) {
        try (Socket socket = new Socket()) {
            socket.connect(address(port), 1000);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @SuppressWarnings("AddressSelection") // A literal has only one address.
    static InetSocketAddress address(int port) {
        return new InetSocketAddress(HOST, port);
    }

    /** A port looks free while its server restarts, so JVMs that run side by side must agree in another way. */
    static synchronized boolean reserve(int port) {
        try {
            FileLock lock = TAKEN.containsKey(port) ? null : RESERVATIONS.tryLock(port, 1, false);
            if (lock != null) {
                TAKEN.put(port, lock);
            }
            return lock != null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static FileChannel openReservations() {
        Path file = Path.of(System.getProperty("java.io.tmpdir"), "waybill-ports-" + System.getProperty("user.name"));
        try {
            return FileChannel.open(
                    file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The probe does not listen: a process that another thread is forking would keep it, and so the port, a moment longer. */
    private static boolean canBind(int port) {
        try (Socket socket = new Socket()) {
            socket.setReuseAddress(true);
            socket.bind(address(port));
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
