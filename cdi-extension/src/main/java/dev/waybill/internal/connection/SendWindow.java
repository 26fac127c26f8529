package dev.waybill.internal.connection;

import dev.waybill.internal.threads.NodeList;
import dev.waybill.internal.threads.Signal;
import dev.waybill.internal.time.DeadlineTimer;
import dev.waybill.internal.time.Timekeeper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Messages in flight. It bounds their count and bytes, and expires them with a single timer, since one for each would
 * cost more than the rest of a call.
 */
public final class SendWindow {
    /** Each search for expired messages reads them all, so searches are at least this far apart. */
    private static final Duration EXPIRY_GRANULARITY = Duration.ofMillis(5);

    private final int maxCount;
    private final long maxBytes;
    private final Timekeeper time;
    private final DeadlineTimer timer;
    private final Signal freed = new Signal();
    private final NodeList<OutgoingMessage> inFlight = new NodeList<>();
    private volatile long bytes;
    private volatile int count;

    SendWindow(int maxCount, long maxBytes, Timekeeper time) {
        this.maxCount = maxCount;
        this.maxBytes = maxBytes;
        this.time = time;
        timer = new DeadlineTimer(time, EXPIRY_GRANULARITY, this::expire);
    }

    /** Adds the message once it fits. False if it did not fit in time. */
    public boolean add(OutgoingMessage message, Duration wait) throws InterruptedException {
        return tryAdd(message) || freed.awaitInterruptibly(() -> tryAdd(message), wait);
    }

    /** Adds a message that is already on its way, whether it fits or not. */
    public synchronized void addAnyway(OutgoingMessage message) {
        message.node = inFlight.add(message);
        bytes = bytes + message.body().length;
        count = inFlight.size();
        timer.runBy(message.deadline());
    }

    /** Does nothing if the message is not here. */
    public void remove(OutgoingMessage message) {
        synchronized (this) {
            if (message.node == null) {
                return;
            }
            inFlight.remove(message.node);
            message.node = null;
            bytes = bytes - message.body().length;
            count = inFlight.size();
        }
        freed.wake();
    }

    public boolean isFullByCount() {
        return count >= maxCount;
    }

    /** Waits while {@link #addAnyway} has filled the window. Expiry ends that wait at the latest. */
    public void awaitRoom() {
        freed.await(() -> bytes < maxBytes && !isFullByCount());
    }

    void repair() {
        timer.repair();
    }

    private synchronized boolean tryAdd(OutgoingMessage message) {
        boolean fits = inFlight.size() < maxCount && bytes + message.body().length <= maxBytes;
        if (fits) {
            addAnyway(message);
        }
        return fits;
    }

    private void expire() {
        List<OutgoingMessage> expired = new ArrayList<>();
        synchronized (this) {
            long now = time.nanoTime();
            inFlight.forEach(message -> {
                if (message.deadline() - now <= 0) {
                    expired.add(message);
                } else {
                    timer.runBy(message.deadline());
                }
            });
        }
        expired.forEach(OutgoingMessage::expire);
    }
}
