package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** A socket that counts its writes, and whose next read or write can be made to throw. */
final class FaultySocket extends Socket {
    final AtomicReference<Throwable> nextRead = new AtomicReference<>();
    final AtomicReference<Throwable> nextWrite = new AtomicReference<>();
    final AtomicInteger writes = new AtomicInteger();

    private volatile String trigger = "";
    private final AtomicReference<Runnable> triggered = new AtomicReference<>();

    /** Runs the action once, before the first write that holds the text. */
    void beforeWriteOf(String text, Runnable action) {
        trigger = text;
        triggered.set(action);
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return new FilterInputStream(super.getInputStream()) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                throwIfSet(nextRead);
                return in.read(bytes, offset, length);
            }
        };
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        return new FilterOutputStream(super.getOutputStream()) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                writes.incrementAndGet();
                throwIfSet(nextWrite);
                if (triggered.get() != null && new String(bytes, offset, length, UTF_8).contains(trigger)) {
                    triggered.getAndSet(null).run();
                }
                out.write(bytes, offset, length);
            }
        };
    }

    @SuppressWarnings("unchecked") // Lets a checked exception through undeclared.
    private static <T extends Throwable> void throwIfSet(AtomicReference<Throwable> fault) throws T {
        Throwable failure = fault.getAndSet(null);
        if (failure != null) {
            throw (T) failure;
        }
    }
}
