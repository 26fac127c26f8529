package dev.waybill.internal.connection;

import dev.waybill.MessagingException;
import dev.waybill.internal.threads.Signal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds messages until a connection takes them, and writes whatever has gathered in one batch. A message skips the queue
 * only if none waits in it, so that one caller's messages keep their order.
 */
final class SendQueue {
    private static final int MAX_BATCH = 1000;

    private final Executor executor;
    private final Supplier<@Nullable ConnectionAttempt> connections;
    private final Signal idle = new Signal();
    private final Set<OutgoingMessage> unsent = new LinkedHashSet<>();
    /** What a transport handed back, which is older than all that it has not seen. */
    private final Set<OutgoingMessage> returned = new LinkedHashSet<>();

    private final Runnable drain = this::drain;
    private volatile boolean sending;
    private volatile boolean hasUnsent;
    private volatile @Nullable MessagingException refusal;

    SendQueue(Executor executor, Supplier<@Nullable ConnectionAttempt> connections) {
        this.executor = executor;
        this.connections = connections;
    }

    /** A caller that {@code mayBlock} writes its own message if nobody else is writing, which saves a hand-over. */
    void add(OutgoingMessage message, boolean mayBlock) {
        message.queue = this;
        ConnectionAttempt connection = connections.get();
        // hasUnsent is read first, since a drain sets sending before it clears hasUnsent.
        if (connection != null && connection.transport().sendsInline() && !hasUnsent && !sending) {
            connection.send(message);
            return;
        }
        if (connection == null || !sendAlone(message, connection, mayBlock)) {
            synchronized (this) {
                unsent.add(message);
                hasUnsent = true;
            }
        }
        resume();
    }

    void putBack(OutgoingMessage message) {
        synchronized (this) {
            message.markUnsent();
            returned.add(message);
            hasUnsent = true;
        }
        resume();
    }

    /** True if the message was still here, and now never will be sent. */
    synchronized boolean withdraw(OutgoingMessage message) {
        boolean removed = unsent.remove(message) || returned.remove(message);
        hasUnsent = !unsent.isEmpty() || !returned.isEmpty();
        return removed;
    }

    /** Starts sending, if there is a connection and something to send. */
    void resume() {
        MessagingException closed = refusal;
        if (closed != null) {
            take(Integer.MAX_VALUE).forEach(message -> message.fail(closed));
        } else if (hasUnsent && claimForUnsent()) {
            try {
                executor.execute(drain);
            } catch (RuntimeException | Error noThread) {
                // The supervisor calls again.
                endSending();
            }
        }
    }

    void flush(Duration wait) {
        idle.await(() -> !sending && (!hasUnsent || connections.get() == null), wait);
    }

    /** Fails what is unsent, and all that comes later. */
    void close(MessagingException reason) {
        refusal = reason;
        resume();
    }

    private boolean sendAlone(OutgoingMessage message, ConnectionAttempt connection, boolean mayBlock) {
        synchronized (this) {
            if (sending || hasUnsent) {
                return false;
            }
            sending = true;
        }
        try {
            if (mayBlock) {
                connection.send(message);
            }
            return mayBlock || connection.trySend(message);
        } finally {
            endSending();
        }
    }

    private synchronized boolean claimForUnsent() {
        if (sending || !hasUnsent || connections.get() == null) {
            return false;
        }
        sending = true;
        return true;
    }

    private void drain() {
        try {
            for (ConnectionAttempt connection = connections.get();
                    connection != null && hasUnsent;
                    connection = connections.get()) {
                connection.send(take(MAX_BATCH));
            }
        } finally {
            endSending();
        }
        resume();
    }

    private void endSending() {
        sending = false;
        idle.wake();
    }

    private synchronized List<OutgoingMessage> take(int max) {
        List<OutgoingMessage> taken = new ArrayList<>(returned.size() + Math.min(max, unsent.size()));
        if (!returned.isEmpty()) {
            // The loss of the connection may have failed a request just before it was handed back.
            returned.stream().filter(message -> !message.hasEnded()).forEach(taken::add);
            returned.clear();
        }
        for (Iterator<OutgoingMessage> next = unsent.iterator(); next.hasNext() && taken.size() < max; next.remove()) {
            taken.add(next.next());
        }
        hasUnsent = !unsent.isEmpty();
        return taken;
    }
}
