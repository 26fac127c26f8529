package dev.waybill.tck.broker;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** The only address that test servers use, and its ports. */
public final class Loopback {
    /** The address. */
    public static final String HOST = "127.0.0.1";

    private static final int FIRST_PORT = 10_000;
    private static final int FIRST_EPHEMERAL_PORT = 32_768;
    private static final int SHARES = 8;

    /** Test JVMs that run side by side each pick from their own ports, since one may look free while its server restarts. */
    private static final int SHARE = Integer.getInteger("waybill-tck.fork", 0) % SHARES;

    private static final Set<Integer> TAKEN = ConcurrentHashMap.newKeySet();

    private Loopback() {}

    /**
     * A free port that this JVM has not been given before. It lies below the ephemeral range, so no outgoing connection
     * can take it while its server is down.
     */
    public static int freePort() {
        for (int tries = 0; tries < 1000; tries++) {
            int port = FIRST_PORT
                    + SHARES * ThreadLocalRandom.current().nextInt((FIRST_EPHEMERAL_PORT - FIRST_PORT) / SHARES)
                    + SHARE;
            if (TAKEN.add(port) && canBind(port)) {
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
