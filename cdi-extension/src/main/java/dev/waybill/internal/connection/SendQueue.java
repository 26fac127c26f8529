package dev.waybill.internal.connection;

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
    private final Supplier<@Nullable ConnectionAttempt> connections;
    private final Signal idle = new Signal();
    private final Set<OutgoingMessage> unsent = new LinkedHashSet<>();
    private volatile boolean sending;
    private volatile @Nullable MessagingException refusal;

    SendQueue(Executor executor, Supplier<@Nullable ConnectionAttempt> connections) {
        this.executor = executor;
        this.connections = connections;
    }

    void add(OutgoingMessage envelope) {
        ConnectionAttempt connection = connections.get();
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

    private boolean sentAlone(OutgoingMessage envelope, ConnectionAttempt connection) {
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
    synchronized boolean withdraw(OutgoingMessage envelope) {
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
            ConnectionAttempt connection;
            List<OutgoingMessage> batch;
            synchronized (this) {
                connection = connections.get();
                if (connection == null || unsent.isEmpty()) {
                    sending = false;
                    break;
                }
                batch = take(MAX_BATCH);
                batch.forEach(OutgoingMessage::markSent);
            }
            connection.send(Collections.unmodifiableList(batch));
        }
        idle.wake();
    }

    private synchronized List<OutgoingMessage> take(int max) {
        List<OutgoingMessage> taken = new ArrayList<>(Math.min(max, unsent.size()));
        for (Iterator<OutgoingMessage> next = unsent.iterator(); next.hasNext() && taken.size() < max; next.remove()) {
            taken.add(next.next());
        }
        return taken;
    }
}
