package dev.waybill.internal.server;

import dev.waybill.internal.consume.Pause;
import dev.waybill.internal.runtime.Engine;
import dev.waybill.internal.runtime.Participant;
import dev.waybill.internal.threads.Jndi;
import dev.waybill.internal.time.Timekeeper;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.Notification;
import javax.management.NotificationListener;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Pauses the engine while WildFly boots or is suspended, as the server does with message-driven beans. */
public final class WildFlyState implements Participant, NotificationListener {
    private static final Logger LOG = System.getLogger(WildFlyState.class.getName());
    private static final String STATE_MBEAN = "jboss.root:type=state";
    private static final String EXECUTOR = "java:jboss/ee/concurrency/executor/default";
    // Every boot passes through the state "suspended" on its way to "normal".
    private static final Duration BOOT_TRANSITION = Duration.ofSeconds(1);

    private final MBeanServer mbeans = ManagementFactory.getPlatformMBeanServer();
    private final Supplier<Engine> engine;
    private final Timekeeper time;
    private @Nullable ObjectName watched;
    private @Nullable Executor serverExecutor;
    private Pause pause = Pause.NONE;

    private WildFlyState(Supplier<Engine> engine, Timekeeper time) {
        this.engine = engine;
        this.time = time;
    }

    /** Empty on any other runtime, where asking JMX would only slow the start. */
    public static Optional<Participant> find(Supplier<Engine> engine, Timekeeper time) {
        return Optional.ofNullable(System.getProperty("jboss.server.name")).map(name -> new WildFlyState(engine, time));
    }

    @Override
    public synchronized void start() {
        try {
            ObjectName name = new ObjectName(STATE_MBEAN);
            if (mbeans.isRegistered(name)) {
                serverExecutor = (Executor) Jndi.lookUp(EXECUTOR).orElse(null);
                mbeans.addNotificationListener(name, this, null, null);
                watched = name;
                follow(false);
            }
        } catch (JMException e) {
            throw new IllegalStateException("The server's state cannot be watched", e);
        }
    }

    /** WildFly calls this before it begins to wait for its requests. */
    @Override
    public void handleNotification(Notification notification, @Nullable Object handback) {
        follow(true);
    }

    @Override
    public synchronized void close(Duration grace) {
        try {
            if (watched != null) {
                mbeans.removeNotificationListener(watched, this);
            }
        } catch (JMException e) {
            LOG.log(Level.DEBUG, "The server has removed the listener itself");
        }
        watched = null;
    }

    private synchronized void follow(boolean mayBePassing) {
        if (watched == null) {
            return;
        }
        String state = state(watched);
        if (state.equals("suspended") && pause == Pause.EVENT_LOOPS && mayBePassing) {
            time.schedule(BOOT_TRANSITION.toNanos(), () -> follow(false));
            return;
        }
        Pause next = switch (state) {
            case "normal" -> Pause.NONE;
            case "starting" -> Pause.EVENT_LOOPS;
            default -> Pause.ALL;
        };
        if (next == pause) {
            return;
        }
        if (next == Pause.ALL || pause == Pause.ALL) {
            LOG.log(
                    Level.INFO,
                    "Consumers " + (next == Pause.ALL ? "pause" : "resume") + ", as the server is " + state);
        }
        pause = next;
        engine.get().setPause(next);
        if (state.equals("suspending")) {
            holdSuspension();
        }
    }

    /** A task of its managed executor counts as a request, so the server waits for it, within the operator's timeout. */
    private void holdSuspension() {
        try {
            if (serverExecutor != null) {
                serverExecutor.execute(engine.get()::awaitPaused);
            }
        } catch (RejectedExecutionException e) {
            LOG.log(Level.WARNING, "The server's executor is full, so it will not wait for running handlers");
        }
    }

    private String state(ObjectName name) {
        try {
            return mbeans.getAttribute(name, "RunningState").toString().toLowerCase(Locale.ROOT);
        } catch (JMException e) {
            throw new IllegalStateException("The server's state cannot be read", e);
        }
    }
}
