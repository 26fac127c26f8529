package dev.waybill.nats;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Failures;
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Transport;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Holds a transport's connection, and replaces one whose end is announced: its server is in lame-duck mode, or its login
 * is about to expire. The two overlap, so nothing in flight fails. A connection that is lost is the core's to replace.
 */
final class ConnectionSwitch {
    private static final Logger LOG = System.getLogger(ConnectionSwitch.class.getName());
    private static final Duration CHECK_EVERY = Duration.ofSeconds(1);
    /** Lets a cluster learn of the new subscriptions before the old ones end. */
    private static final Duration OVERLAP = Duration.ofMillis(250);

    /** A subscription, timer or listener that every connection needs. */
    interface Attachment {
        /** Returns what undoes it. */
        Runnable attachTo(Connector connector);
    }

    private final NatsSettings settings;
    private final AtomicInteger firstServer;
    /** Its lock is held across round trips, so closing never takes it. */
    private final Map<Attachment, Runnable> attached = new LinkedHashMap<>();

    private final Set<Connector> owned = new HashSet<>();
    private final AtomicBoolean switching = new AtomicBoolean();
    private final ThrottledLog failures = new ThrottledLog(LOG);
    private volatile @Nullable Connector current;
    private volatile boolean closed;
    private volatile Runnable lossCheck = () -> {};

    /** {@code firstServer} is the index of the server to try first, which a transport's successive connections share. */
    ConnectionSwitch(NatsSettings settings, AtomicInteger firstServer) {
        this.settings = settings;
        this.firstServer = firstServer;
    }

    void open(Transport.Listener listener) {
        current = connect(settings.logins().get());
        Runnable check = () -> {
            Connector open = current;
            if (!closed && open != null && !open.isConnected()) {
                listener.lost(open.loss());
            }
        };
        lossCheck = check;
        var unused = attach(connector -> {
            connector.connection().addConnectionListener((ignored, event) -> check.run());
            return connector.threads().repeat(CHECK_EVERY, () -> switchIfEnding(connector));
        });
        check.run();
    }

    Connector current() {
        Connector open = current;
        if (open == null || closed) {
            throw new NotSentException();
        }
        return open;
    }

    /** The client reports a loss on another thread, and so a moment after it has begun to refuse messages. */
    void reportIfLost() {
        lossCheck.run();
    }

    /** The index of the server that would replace the current one. */
    int nextServer() {
        return firstServer.get();
    }

    boolean isAlive() {
        Connector open = current;
        return open != null && open.isAlive();
    }

    /** Attaches to this connection and to those that replace it, and returns what ends that. */
    Runnable attach(Attachment attachment) {
        synchronized (attached) {
            attached.put(attachment, attachment.attachTo(current()));
        }
        return () -> {
            Runnable detach;
            synchronized (attached) {
                detach = attached.remove(attachment);
            }
            if (detach != null) {
                detach.run();
            }
        };
    }

    void close(Duration grace) {
        List<Connector> all;
        synchronized (this) {
            closed = true;
            all = List.copyOf(owned);
        }
        all.forEach(connector -> connector.close(connector.equals(current) ? grace : Duration.ZERO));
    }

    private Connector connect(Login login) {
        Connector connector = new Connector(settings, login, firstServer);
        try {
            synchronized (this) {
                if (closed) {
                    throw new TransportUnavailableException("The connection to NATS is closed");
                }
                owned.add(connector);
            }
            connector.connect();
            return connector;
        } catch (RuntimeException e) {
            discard(connector);
            throw e;
        }
    }

    private void discard(Connector connector) {
        connector.close(Duration.ZERO);
        synchronized (this) {
            owned.remove(connector);
        }
    }

    private void switchIfEnding(Connector old) {
        if (old.equals(current) && (old.isLameDuck() || old.expiresSoon()) && switching.compareAndSet(false, true)) {
            old.threads().inBackground(() -> {
                try {
                    replace(old);
                } catch (RuntimeException e) {
                    if (!closed) {
                        failures.warn(() -> "The connection to NATS at " + old.host()
                                + " will end soon, and could not be replaced yet: " + Failures.summary(e));
                    }
                } finally {
                    switching.set(false);
                }
            });
        }
    }

    private void replace(Connector old) {
        Login login = settings.logins().get();
        Instant expires = login.expires();
        if (!old.isLameDuck() && expires != null && expires.equals(old.login().expires())) {
            // The provider has nothing newer yet.
            return;
        }
        Connector next = connect(login);
        synchronized (attached) {
            Map<Attachment, Runnable> moved = new LinkedHashMap<>();
            try {
                attached.keySet().forEach(attachment -> moved.put(attachment, attachment.attachTo(next)));
            } catch (RuntimeException e) {
                moved.values().forEach(ConnectionSwitch::detachQuietly);
                discard(next);
                throw e;
            }
            List<Runnable> left = new ArrayList<>(attached.values());
            attached.putAll(moved);
            current = next;
            ServerCalls.pause(OVERLAP);
            left.forEach(ConnectionSwitch::detachQuietly);
        }
        next.threads().inBackground(() -> {
            // Answers to what was sent on the old connection still come there.
            ServerCalls.pause(ServerCalls.TIMEOUT);
            discard(old);
        });
        LOG.log(Level.INFO, "Moved to a new connection to NATS at " + next.host());
    }

    private static void detachQuietly(Runnable detach) {
        try {
            detach.run();
        } catch (RuntimeException ignored) {
            // It ends with its connection.
        }
    }
}
