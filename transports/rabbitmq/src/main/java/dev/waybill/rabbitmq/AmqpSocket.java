package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.WriteListener;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.SocketFrameHandler;
import java.io.IOException;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/** The client's socket layer, changed to write in batches, to read any headers, and to close without blocking. */
final class AmqpSocket extends SocketFrameHandler {
    private static final int BROKER_HEADERS_ALLOWANCE = 64 * 1024;

    private final Socket plain;
    private volatile @Nullable Thread batching;

    /** {@code socket} is {@code plain} itself, or the TLS layer over it. */
    AmqpSocket(Socket socket, Socket plain) throws IOException {
        super(socket);
        this.plain = plain;
    }

    /** Runs writes that await no answer, and flushes once instead of after each. */
    void batch(Writes writes) throws IOException {
        // If two threads overlap, one of them merely flushes more often.
        batching = Thread.currentThread();
        try {
            writes.run();
        } finally {
            if (Thread.currentThread().equals(batching)) {
                batching = null;
            }
            super.flush(null);
        }
    }

    @Override
    public void flush(@Nullable WriteListener listener) throws IOException {
        if (listener != null || !Thread.currentThread().equals(batching)) {
            super.flush(listener);
        }
    }

    /** Null after a quiet spell, as in the client. */
    @Override
    public @Nullable Frame readFrame() throws IOException {
        Frame frame = super.readFrame();
        if (frame != null && frame.getType() == AMQP.FRAME_HEADER) {
            HeaderRepair.apply(frame.getPayload());
        }
        return frame;
    }

    /** The broker adds headers to a message that already fills a frame, and sends the result all the same. */
    @Override
    public void setFrameMax(int frameMax) {
        super.setFrameMax(
                frameMax <= 0
                        ? frameMax
                        : (int) Math.min(Integer.MAX_VALUE, (long) frameMax + BROKER_HEADERS_ALLOWANCE));
    }

    /** Flushing, or closing the TLS layer, would wait behind a write that an alarm has blocked. */
    @Override
    public void close() {
        drop(plain);
    }

    static void drop(Socket socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // The descriptor is released whatever close reports.
        }
    }

    interface Writes {
        void run() throws IOException;
    }
}
