package dev.waybill.nats;

import dev.waybill.spi.TlsSockets;
import io.nats.client.Options;
import io.nats.client.impl.SocketDataPort;
import java.io.IOException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** Hides a class that must be public, because the client makes it by name. */
final class Sockets {
    private Sockets() {}

    /** The client's socket, with a host name check, repaired headers, and a close that never waits for the server. */
    @SuppressWarnings({"NullAway.Init", "EffectivelyPrivate"}) // The client calls afterConstruct before all else.
    public static final class Port extends SocketDataPort {
        private Connector connector;
        private SSLContext tls;
        private @Nullable HeaderRepair repaired;

        @Override
        public void afterConstruct(Options options) {
            connector = (Connector) options.getErrorListener();
            tls = options.getSslContext();
            connector.own(this::shutdownInput);
        }

        /** Leaves {@code socket} the plain one, since closing a TLS socket waits for a blocked writer. */
        @Override
        public void upgradeToSecure() throws IOException {
            SSLSocket secure = TlsSockets.secure(tls, socket, connector.host(), port);
            in = secure.getInputStream();
            out = secure.getOutputStream();
            repaired = null;
            connector.hooks().hasCheckedHostName = true;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (repaired == null) {
                repaired = new HeaderRepair(in);
                connector.hooks().hasRead = true;
            }
            return repaired.read(target, offset, length);
        }

        /** The client calls this only as it disconnects, and then waits for its reader and writer. */
        @Override
        public void shutdownInput() {
            try {
                close();
            } catch (IOException ignored) {
                // It is unusable either way.
            }
        }
    }
}
