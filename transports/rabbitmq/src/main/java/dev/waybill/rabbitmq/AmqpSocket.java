package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.WriteListener;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.SocketFrameHandler;
import java.io.IOException;
import java.net.Socket;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The client's socket layer, extended to flush once per batch, to repair headers, to end the connection after an Error,
 * and to close without blocking. {@link ClientCompatibility} checks that the client still fits.
 */
final class AmqpSocket extends SocketFrameHandler {
    private static final int BROKER_HEADERS_ALLOWANCE = 64 * 1024;

    private final Socket plain;
    private volatile @Nullable Thread batching;
    private volatile @Nullable Thread reader;
    private volatile @Nullable Throwable failure;
    /** The overrides that the client has not called yet. Null after the handshake, which must call them all. */
    private volatile @Nullable Set<Hook> uncalled = Collections.synchronizedSet(EnumSet.allOf(Hook.class));

    private enum Hook {
        READ_FRAME,
        WRITE_FRAME,
        FLUSH,
        SET_FRAME_MAX
    }

    /** {@code socket} is {@code plain} itself, or the TLS layer over it. */
    AmqpSocket(Socket socket, Socket plain) throws IOException {
        super(socket);
        this.plain = plain;
    }

    /** Called after the handshake. Throws if this version of the client has bypassed an override. */
    void checkOverridesCalled() {
        Set<Hook> bypassed = uncalled;
        uncalled = null;
        if (bypassed != null && !bypassed.isEmpty()) {
            throw ClientCompatibility.unsupported("it bypasses the socket layer's " + bypassed, null);
        }
    }

    /** Runs writes that await no answer, and flushes once instead of after each. */
    void batch(Writes writes) throws IOException {
        // If two threads overlap, one of them merely flushes more often.
        batching = Thread.currentThread();
        try {
            writes.run();
        } catch (Error e) {
            fail(e);
            throw e;
        } finally {
            if (Thread.currentThread().equals(batching)) {
                batching = null;
            }
            if (failure == null) {
                flushNow(null);
            }
        }
        checkNotFailed();
    }

    /** Closes the socket, and lets no further frame be read from its buffer. It must work with a full heap. */
    void fail(Throwable cause) {
        if (failure == null) {
            failure = cause;
        }
        close();
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    boolean isOpen() {
        return failure == null && !plain.isClosed();
    }

    boolean isReaderAlive() {
        Thread thread = reader;
        return thread != null && thread.isAlive();
    }

    /** After half a frame, the broker would misread all that follows. */
    @Override
    public void writeFrame(Frame frame) throws IOException {
        called(Hook.WRITE_FRAME);
        try {
            super.writeFrame(frame);
        } catch (RuntimeException | Error e) {
            fail(e);
            throw e;
        }
    }

    @Override
    public void flush(@Nullable WriteListener listener) throws IOException {
        called(Hook.FLUSH);
        if (listener != null || !Thread.currentThread().equals(batching)) {
            flushNow(listener);
        }
    }

    /** Returns null when the socket's timeout passes, as the client expects. */
    @Override
    public @Nullable Frame readFrame() throws IOException {
        if (reader == null) {
            reader = Thread.currentThread();
        }
        checkNotFailed();
        Frame frame = super.readFrame();
        if (uncalled != null && frame != null && ClientCompatibility.sharesPayload(frame)) {
            called(Hook.READ_FRAME);
        }
        if (frame != null && frame.getType() == AMQP.FRAME_HEADER) {
            HeaderRepair.apply(frame.getPayload());
        }
        return frame;
    }

    /** Allows larger frames than were negotiated, because the broker adds its own headers even to a full one. */
    @Override
    public void setFrameMax(int frameMax) {
        called(Hook.SET_FRAME_MAX);
        super.setFrameMax(
                frameMax <= 0
                        ? frameMax
                        : (int) Math.min(Integer.MAX_VALUE, (long) frameMax + BROKER_HEADERS_ALLOWANCE));
    }

    /** Flushing, or closing the TLS layer, would wait behind a write that an alarm has blocked. */
    @Override
    public void close() {
        closeQuietly(plain);
    }

    static void closeQuietly(Socket socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // The descriptor is released whatever close reports.
        }
    }

    private void called(Hook hook) {
        Set<Hook> hooks = uncalled;
        if (hooks != null) {
            hooks.remove(hook);
        }
    }

    private void flushNow(@Nullable WriteListener listener) throws IOException {
        try {
            super.flush(listener);
        } catch (RuntimeException | Error e) {
            fail(e);
            throw e;
        }
    }

    private void checkNotFailed() throws IOException {
        Throwable cause = failure;
        if (cause != null) {
            throw new IOException("The connection has failed", cause);
        }
    }

    interface Writes {
        void run() throws IOException;
    }
}
