package dev.waybill.internal.connection;

import static java.util.Objects.requireNonNull;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.plan.TransportPlan;
import dev.waybill.internal.threads.Signal;
import dev.waybill.internal.threads.Supervisor;
import dev.waybill.internal.time.Backoff;
import dev.waybill.internal.time.Deadline;
import dev.waybill.internal.time.Timekeeper;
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
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A transport that stays connected: opened once, rebuilt with its queues after each loss, closed once. */
public final class ReconnectingTransport implements Supervisor.Supervised {
    private static final Logger LOG = System.getLogger(ReconnectingTransport.class.getName());

    /** Is told of replies, and of whatever else ends a request in flight. */
    public interface Listener {
        void reply(String correlationId, WireMessage reply);

        void noResponder(String correlationId);

        /** No reply can come for what was sent through this connection so far. */
        void lost(ReconnectingTransport connection);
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
    private final List<SendWindow> windows = new CopyOnWriteArrayList<>();

    /** The latest attempt, until it has been closed. */
    private volatile @Nullable ConnectionAttempt attempt;

    private boolean reconnecting;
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
                startReconnecting();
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

    /** Waits until {@link #reconnects} has passed {@code seen}, the condition holds, or the limit is reached. */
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

    /** A window for messages that go through this connection. */
    public SendWindow newWindow(int maxCount, long maxBytes, Timekeeper time) {
        SendWindow window = new SendWindow(maxCount, maxBytes, time);
        windows.add(window);
        return window;
    }

    /** Sends now, or once there is a connection again. It does not block. */
    public void send(OutgoingMessage message) {
        sendQueue.add(message, false);
    }

    /** As {@link #send}, but on this thread if no other is sending, even if that blocks. */
    public void sendMayBlock(OutgoingMessage message) {
        sendQueue.add(message, true);
    }

    @Override
    public void repair() {
        ConnectionAttempt connection = current;
        if (connection != null) {
            connection.checkAlive();
        }
        startReconnecting();
        sendQueue.resume();
        windows.forEach(SendWindow::repair);
    }

    /** True if the message had not been sent, and now never will be. */
    public boolean withdraw(OutgoingMessage message) {
        return !message.wasSent() && sendQueue.withdraw(message);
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
                sendQueue.resume();
                return;
            } catch (TransportUnavailableException e) {
                if (closed) {
                    throw unavailable();
                }
                if (!plan.required()) {
                    outages.warn(() -> "Going on without the " + plan + " until it is up: " + trouble);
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
        try {
            ConnectionAttempt connection =
                    new ConnectionAttempt(plan.connector().get(), listener, this::lost);
            synchronized (this) {
                if (closed) {
                    throw unavailable();
                }
                attempt = connection;
            }
            connection.transport().open(connection);
            queues.forEach(connection.transport()::declare);
            adopt(connection);
        } catch (RuntimeException | Error e) {
            if (!closed) {
                trouble = Failures.summary(e);
            }
            closeAttempt();
            throw e;
        }
    }

    private synchronized void adopt(ConnectionAttempt connection) {
        if (closed || connection.loss() != null) {
            throw new TransportUnavailableException("The connection ended as it opened", connection.loss());
        }
        current = connection;
    }

    private void closeAttempt() {
        ConnectionAttempt last = attempt;
        if (last != null) {
            last.close(Duration.ZERO);
            attempt = null;
        }
    }

    private void lost(ConnectionAttempt connection) {
        synchronized (this) {
            if (!connection.equals(current)) {
                return;
            }
            try {
                trouble = Failures.summary(requireNonNull(connection.loss()));
            } finally {
                current = null;
            }
        }
        startReconnecting();
    }

    private synchronized void startReconnecting() {
        if (opened && !closed && current == null && !reconnecting) {
            executor.execute(this::reconnect);
            reconnecting = true;
        }
    }

    private void reconnect() {
        try {
            Backoff backoff = new Backoff();
            if (attempt != null) {
                outages.warn(() -> "The " + plan + " lost its connection, and is reconnecting: " + trouble);
                listener.lost(this);
            }
            do {
                closeAttempt();
            } while (!closing.await(() -> closed, backoff.next())
                    && !Thread.currentThread().isInterrupted()
                    && !tryConnect());
        } catch (RuntimeException | Error e) {
            outages.warn(() -> "Reconnecting the " + plan + " failed, and begins again: " + Failures.summary(e));
            return;
        } finally {
            synchronized (this) {
                reconnecting = false;
            }
        }
        // The new connection may be lost already.
        if (!Thread.currentThread().isInterrupted()) {
            startReconnecting();
        }
    }

    private boolean tryConnect() {
        try {
            connect();
        } catch (RuntimeException | Error e) {
            outages.warn(() -> "The " + plan + " is still down: " + trouble);
            return false;
        }
        reconnects.incrementAndGet();
        awaitingReconnect.forEach(Signal::wake);
        sendQueue.resume();
        LOG.log(Level.INFO, "The " + plan + " is connected again");
        return true;
    }
}
