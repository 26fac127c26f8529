package dev.waybill.nats;

import dev.waybill.spi.Outgoing;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Confirms what is published on core NATS. The client queues it without a bound, so past a few megabytes a message is
 * confirmed only once the server has read it. The core's windows then hold back its sender.
 */
final class WriteBacklog {
    private static final long UNCHECKED_BYTES = 4 << 20;
    private static final int BYTES_BESIDE_A_BODY = 256;

    private final NatsClient client;
    private final AtomicLong unflushedBytes = new AtomicLong();
    private List<Outgoing> waiting = new ArrayList<>();
    private boolean flushing;

    WriteBacklog(NatsClient client) {
        this.client = client;
    }

    /** The client has just queued the message. */
    void published(Outgoing message) {
        if (unflushedBytes.addAndGet(message.body().length + BYTES_BESIDE_A_BODY) <= UNCHECKED_BYTES) {
            message.confirm();
            return;
        }
        synchronized (this) {
            waiting.add(message);
            if (flushing) {
                return;
            }
            flushing = true;
        }
        flush();
    }

    private void flush() {
        List<Outgoing> covered;
        long bytes;
        synchronized (this) {
            covered = waiting;
            flushing = !covered.isEmpty();
            if (!flushing) {
                return;
            }
            waiting = new ArrayList<>();
            bytes = unflushedBytes.get();
        }
        client.afterFlush(
                () -> {
                    unflushedBytes.addAndGet(-bytes);
                    covered.forEach(Outgoing::confirm);
                    flush();
                },
                failure -> {
                    covered.forEach(message -> message.fail(failure));
                    flush();
                });
    }
}
