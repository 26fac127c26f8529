package dev.waybill.internal.consume;

import dev.waybill.spi.Delivery;
import java.time.Duration;
import java.util.List;

/** Moves messages from one source to the workers, as fast as they can start. Confined to the reading thread. */
final class Intake {
    private static final Duration SHORT_WAIT = Duration.ofMillis(100);
    private static final Duration LONG_WAIT = Duration.ofSeconds(1);

    private final ActiveQueue queue;
    private final UnsettledMessages holdings;
    private final WorkerPool workers;
    private final WindowSizer pace;
    private final CrashLoopDetector isolation = new CrashLoopDetector();
    private final ReadCoalescer trickle = new ReadCoalescer();
    private int announcedWindow;

    Intake(ActiveQueue queue, UnsettledMessages holdings, WorkerPool workers, WindowSizer pace) {
        this.queue = queue;
        this.holdings = holdings;
        this.workers = workers;
        this.pace = pace;
    }

    UnsettledMessages holdings() {
        return holdings;
    }

    /** Waits for a part of the spare window, so that reads come in batches, and yet overlap with handlers and acks. */
    boolean hasRoom(boolean mayWait) {
        int window = window();
        return window - holdings.count() >= Math.max(1, (window - pace.slots()) / (mayWait ? 4 : 2));
    }

    /** Reads once, and returns whether anything came. */
    boolean read(boolean mayWait) {
        int window = window();
        if (window != announcedWindow) {
            holdings.source().limit(window);
            announcedWindow = window;
        }
        // A source that cannot be woken must not keep held messages from a stop for long.
        Duration wait = holdings.count() > 0 ? SHORT_WAIT : LONG_WAIT;
        trickle.beforeRead();
        // A read that fetches nothing ahead takes several round trips on some brokers, so it asks for all it may.
        int share = mayWait ? Math.max(pace.slots(), window / 3) : window;
        int max = Math.max(1, Math.min(window - holdings.count(), share));
        List<Delivery> deliveries = holdings.source().read(max, mayWait ? wait : Duration.ZERO);
        if (mayWait && !queue.plan().spec().request()) {
            trickle.afterRead(max, deliveries.size());
        }
        boolean suspects = !isolation.active() && queue.canRelease() && CrashLoopDetector.anySuspect(deliveries);
        if (isolation.active()) {
            isolation.read(deliveries, mayWait);
        }
        if (deliveries.isEmpty()) {
            return false;
        }
        pace.read(deliveries);
        List<HeldMessage> messages = hold(deliveries);
        if (suspects) {
            isolate(messages);
        } else {
            workers.add(messages);
        }
        return true;
    }

    /** Stops the broker's push, and returns all that has not started, in queue order. */
    List<HeldMessage> recall() {
        List<HeldMessage> unstarted = workers.takeUnstarted();
        unstarted.addAll(stopPush());
        return unstarted;
    }

    /** Also empties a broken source, if its messages will not come back. */
    List<HeldMessage> stopPush() {
        try {
            return holdings.fault() == null || !queue.canRelease()
                    ? hold(holdings.source().stopIntake())
                    : List.of();
        } catch (RuntimeException e) {
            holdings.fail(e);
            return List.of();
        }
    }

    /** Hands back what has waited too long behind stalled handlers, so that another replica can have it. */
    void shed() {
        pace.reset();
        holdings.release(recall());
    }

    /**
     * Handing back the suspect too makes it return twice for each crash and its neighbours once, so that it reaches the
     * crash-loop limit well before them.
     */
    private void isolate(List<HeldMessage> messages) {
        List<HeldMessage> unstarted = workers.takeUnstarted();
        unstarted.addAll(messages);
        unstarted.addAll(stopPush());
        isolation.begin(unstarted.size());
        if (holdings.count() == 1) {
            workers.add(unstarted);
        } else {
            holdings.release(unstarted);
        }
    }

    private List<HeldMessage> hold(List<Delivery> deliveries) {
        return holdings.hold(deliveries, queue.time().nanoTime());
    }

    private int window() {
        return isolation.active() ? 1 : pace.window();
    }
}
