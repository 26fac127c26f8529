package dev.waybill.internal.connection;

import static java.util.Objects.requireNonNull;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.plan.TransportPlan;
import dev.waybill.internal.threads.Signal;
import dev.waybill.internal.time.Backoff;
import dev.waybill.internal.time.Deadline;
import dev.waybill.spi.Failures;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Text;
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Transport;
import dev.waybill.spi.WireMessage;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A transport that stays connected: opened once, rebuilt with its queues after each loss, closed once. */
public final class ReconnectingTransport {
    private static final Logger LOG = System.getLogger(ReconnectingTransport.class.getName());

    /** Hears what concerns requests in flight. */
    public interface Listener {
        void reply(String correlationId, WireMessage reply);

        void noResponder(String correlationId);

        /** No reply can come for what was sent through this link so far. */
        void lost(ReconnectingTransport link);
    }

    private final TransportPlan plan;
    private final List<QueueSpec> queues;
    private final Executor executor;
    private final Listener listener;
    private final Consumer<ReconnectingTransport> beforeOpen;
    private final SendQueue sendQueue;
    private final ReentrantLock opening = new ReentrantLock();
    private final Signal closing = new Signal();
    private final Set<Signal> awaitingReconnect = ConcurrentHashMap.newKeySet();
    private final ThrottledLog outages = new ThrottledLog(LOG);
    private @Nullable ConnectionAttempt attempt;
    private volatile @Nullable ConnectionAttempt current;
    private final AtomicLong reconnects = new AtomicLong();
    private volatile boolean opened;
    private volatile boolean closed;
    private volatile String trouble = "not connected yet";

    public ReconnectingTransport(
            TransportPlan plan,
            List<QueueSpec> queues,
            Executor executor,
            Listener listener,
            Consumer<ReconnectingTransport> beforeOpen) {
        this.plan = plan;
        this.queues = queues;
        this.executor = executor;
        this.listener = listener;
        this.beforeOpen = beforeOpen;
        this.sendQueue = new SendQueue(executor, () -> current);
    }

    public TransportPlan plan() {
        return plan;
    }

    /**
     * Connects and declares the queues, unless that has been done. The broker gets {@code connect-timeout} to appear. One
     * that is not required gets a single attempt, and is then awaited in the background.
     */
    public void open() {
        if (opened) {
            return;
        }
        Deadline deadline = Deadline.after(plan.connectTimeout());
        opening.lock();
        try {
            if (!opened) {
                beforeOpen.accept(this);
                connectBy(deadline);
                opened = true;
            }
        } finally {
            opening.unlock();
        }
    }

    /** The transport, while it is connected. */
    public Transport transport() {
        ConnectionAttempt connection = current;
        if (connection == null) {
            throw unavailable();
        }
        return connection.transport();
    }

    public boolean isConnectedBy(Transport transport) {
        ConnectionAttempt connection = current;
        return connection != null && connection.transport().equals(transport);
    }

    /** Why it is not connected, or empty if it is. */
    public Optional<String> trouble() {
        return current == null ? Optional.of(trouble) : Optional.empty();
    }

    /** How often it has come back after a loss. */
    public long reconnects() {
        return reconnects.get();
    }

    /** Waits on the caller's signal for its condition, but no longer than until {@link #reconnects} has passed {@code seen}. */
    public void awaitReconnect(long seen, Signal signal, BooleanSupplier sooner, Duration limit) {
        awaitingReconnect.add(signal);
        try {
            signal.await(() -> reconnects() > seen || sooner.getAsBoolean(), limit);
        } finally {
            awaitingReconnect.remove(signal);
        }
    }

    public TransportUnavailableException unavailable() {
        return new TransportUnavailableException("The " + plan + " is unavailable: " + trouble);
    }

    /** Sends now, or once there is a connection again. */
    public void send(OutgoingMessage envelope) {
        sendQueue.add(envelope);
    }

    /** True if the message had not been sent, and now never will be. */
    public boolean withdraw(OutgoingMessage envelope) {
        return !envelope.wasSent() && sendQueue.withdraw(envelope);
    }

    public void close(Duration grace) {
        Deadline deadline = Deadline.after(grace);
        sendQueue.flush(grace);
        ConnectionAttempt last;
        synchronized (this) {
            closed = true;
            trouble = "the application has stopped";
            current = null;
            last = attempt;
        }
        closing.wake();
        sendQueue.close(unavailable());
        if (last != null) {
            last.close(deadline.left());
        }
        listener.lost(this);
    }

    private void connectBy(Deadline deadline) {
        Backoff backoff = new Backoff();
        while (true) {
            try {
                connect();
                return;
            } catch (TransportUnavailableException e) {
                if (closed) {
                    throw unavailable();
                }
                if (!plan.required()) {
                    outages.warn(() -> "Going on without the " + plan + " until it is up: " + trouble);
                    executor.execute(this::connectWhenUp);
                    return;
                }
                if (deadline.passed() || Thread.currentThread().isInterrupted()) {
                    throw new TransportUnavailableException(
                            "The " + plan + " could not connect within its connect-timeout of "
                                    + Text.of(plan.connectTimeout()) + ": " + trouble,
                            e);
                }
                outages.warn(() -> "Waiting for the " + plan + ": " + trouble);
                closing.await(() -> closed, Collections.min(List.of(backoff.next(), deadline.left())));
            } catch (RuntimeException e) {
                throw new MessagingException("The " + plan + " could not open: " + e.getMessage(), e);
            }
        }
    }

    private void connect() {
        ConnectionAttempt connection = new ConnectionAttempt(plan.connector().get(), listener, this::lost);
        synchronized (this) {
            if (closed) {
                throw unavailable();
            }
            attempt = connection;
        }
        try {
            connection.transport().open(connection);
            queues.forEach(connection.transport()::declare);
            adopt(connection);
        } catch (RuntimeException | Error e) {
            if (!closed) {
                trouble = Failures.summary(e);
            }
            connection.close(Duration.ZERO);
            throw e;
        }
        sendQueue.resume();
    }

    private synchronized void adopt(ConnectionAttempt connection) {
        if (closed || connection.loss() != null) {
            throw new TransportUnavailableException("The connection ended as it opened", connection.loss());
        }
        current = connection;
    }

    private void lost(ConnectionAttempt connection) {
        synchronized (this) {
            if (!connection.equals(current)) {
                return;
            }
            trouble = Failures.summary(requireNonNull(connection.loss()));
            current = null;
            executor.execute(() -> reconnect(connection));
        }
    }

    private void reconnect(ConnectionAttempt lost) {
        outages.warn(() -> "The " + plan + " lost its connection, and is reconnecting: " + trouble);
        listener.lost(this);
        lost.close(Duration.ZERO);
        connectWhenUp();
    }

    private void connectWhenUp() {
        Backoff backoff = new Backoff();
        while (!closing.await(() -> closed, backoff.next())
                && !Thread.currentThread().isInterrupted()) {
            try {
                connect();
                reconnects.incrementAndGet();
                awaitingReconnect.forEach(Signal::wake);
                LOG.log(Level.INFO, "The " + plan + " is connected again");
                return;
            } catch (RuntimeException | Error e) {
                outages.warn(() -> "The " + plan + " is still down: " + trouble);
            }
        }
    }
}
