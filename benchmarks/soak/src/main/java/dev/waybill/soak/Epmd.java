package dev.waybill.soak;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.waybill.tck.broker.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.ByteBuffer;

/** Registers a name with Erlang's port mapper, by the ALIVE2_REQ of its distribution protocol. */
final class Epmd {
    private static final byte ALIVE2_REQ = 120;
    private static final byte NORMAL_NODE = 77;
    private static final byte TCP_IPV4 = 0;
    private static final short VERSION = 6;
    private static final int FIXED_BYTES = 13;

    private Epmd() {}

    /** The name stays registered until the returned socket is closed. */
    @SuppressWarnings("AddressSelection") // A literal has only one address.
    static Socket register(int epmdPort, String name, int port) {
        byte[] text = name.getBytes(US_ASCII);
        ByteBuffer request = ByteBuffer.allocate(Short.BYTES + FIXED_BYTES + text.length)
                .putShort((short) (FIXED_BYTES + text.length))
                .put(ALIVE2_REQ)
                .putShort((short) port)
                .put(NORMAL_NODE)
                .put(TCP_IPV4)
                .putShort(VERSION)
                .putShort(VERSION)
                .putShort((short) text.length)
                .put(text)
                .putShort((short) 0);
        try {
            Socket socket = new Socket(Loopback.HOST, epmdPort);
            socket.getOutputStream().write(request.array());
            byte[] answer = socket.getInputStream().readNBytes(2);
            if (answer.length < 2 || answer[1] != 0) {
                socket.close();
                throw new IllegalStateException("The epmd on port " + epmdPort + " refused the name " + name);
            }
            return socket;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
