package dev.waybill.internal.link;

import dev.waybill.MessagingException;
import dev.waybill.internal.threads.Signal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds messages until a connection takes them, and writes whatever has gathered in one batch. */
final class SendQueue {
    private static final int MAX_BATCH = 1000;

    private final Executor executor;
    private final Supplier<@Nullable Connection> connections;
    private final Signal idle = new Signal();
    private final Set<Envelope> unsent = new LinkedHashSet<>();
    private volatile boolean sending;
    private volatile @Nullable MessagingException refusal;

    SendQueue(Executor executor, Supplier<@Nullable Connection> connections) {
        this.executor = executor;
        this.connections = connections;
    }

    void add(Envelope envelope) {
        Connection connection = connections.get();
        if (connection != null && connection.transport().sendsInline() && !sending) {
            envelope.markSent();
            connection.send(List.of(envelope));
            return;
        }
        if (connection == null || !sentAlone(envelope, connection)) {
            synchronized (this) {
                unsent.add(envelope);
            }
        }
        resume();
    }

    private boolean sentAlone(Envelope envelope, Connection connection) {
        synchronized (this) {
            if (sending || !unsent.isEmpty()) {
                return false;
            }
            sending = true;
        }
        try {
            return connection.trySend(envelope);
        } finally {
            sending = false;
            idle.wake();
        }
    }

    /** True if the message was still here, and now never will be sent. */
    synchronized boolean withdraw(Envelope envelope) {
        return unsent.remove(envelope);
    }

    /** Starts sending, if there is a connection and something to send. */
    void resume() {
        MessagingException closed = refusal;
        if (closed != null) {
            take(Integer.MAX_VALUE).forEach(envelope -> envelope.fail(closed));
        } else if (claim()) {
            try {
                executor.execute(this::drain);
            } catch (RuntimeException | Error noThread) {
                drain();
            }
        }
    }

    void flush(Duration wait) {
        idle.await(() -> !sending, wait);
    }

    /** Fails what is unsent, and all that comes later. */
    void close(MessagingException reason) {
        refusal = reason;
        resume();
    }

    private synchronized boolean claim() {
        if (sending || unsent.isEmpty() || connections.get() == null) {
            return false;
        }
        sending = true;
        return true;
    }

    private void drain() {
        while (true) {
            Connection connection;
            List<Envelope> batch;
            synchronized (this) {
                connection = connections.get();
                if (connection == null || unsent.isEmpty()) {
                    sending = false;
                    break;
                }
                batch = take(MAX_BATCH);
                batch.forEach(Envelope::markSent);
            }
            connection.send(Collections.unmodifiableList(batch));
        }
        idle.wake();
    }

    private synchronized List<Envelope> take(int max) {
        List<Envelope> taken = new ArrayList<>(Math.min(max, unsent.size()));
        for (Iterator<Envelope> next = unsent.iterator(); next.hasNext() && taken.size() < max; next.remove()) {
            taken.add(next.next());
        }
        return taken;
    }
}
