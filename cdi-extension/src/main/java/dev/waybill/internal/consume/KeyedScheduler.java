package dev.waybill.internal.consume;

import static java.util.Objects.requireNonNull;

import dev.waybill.internal.dispatch.CircuitBreaker;
import dev.waybill.internal.dispatch.Dispatcher;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a line for each key. Only the head of a line may start, and of those the one that arrived first. A line whose head
 * is to be retried sleeps, and holds up no other.
 */
final class KeyedScheduler implements Scheduler {
    /** The events of one key that have not ended. */
    static final class Line {
        private final Object key;
        private final ArrayDeque<HeldMessage> waiting = new ArrayDeque<>(2);
        /** How many of its events have started, and are running or wait for the broker to store their outcome. */
        private int started;

        private boolean inCallback;
        private boolean asleep;
        private OptionalLong wakeAt = OptionalLong.empty();
        private long place;

        private Line(Object key) {
            this.key = key;
        }
    }

    private final Dispatcher dispatcher;
    private final CircuitBreaker breaker;
    private final int concurrency;
    private final Map<Object, Line> lines = new HashMap<>();
    private final PriorityQueue<Line> ready = new PriorityQueue<>(Comparator.comparingLong(line -> line.place));
    private final PriorityQueue<Line> sleeping =
            new PriorityQueue<>((a, b) -> Long.signum(a.wakeAt.orElseThrow() - b.wakeAt.orElseThrow()));
    private final Set<Object> failingKeys = ConcurrentHashMap.newKeySet();
    /** The line of a suspect that has started, while nothing else may. */
    private @Nullable Line isolated;

    private LongConsumer alarm = time -> {};
    private long places;
    private int callbacks;
    private int waiting;
    private int asleep;
    private volatile int behindFailures;
    private volatile int blocked;

    KeyedScheduler(Dispatcher dispatcher, CircuitBreaker breaker, int concurrency) {
        this.dispatcher = dispatcher;
        this.breaker = breaker;
        this.concurrency = concurrency;
    }

    /** Says whom to ask for a call of {@link #wake} by a time. It is asked under the pool's lock. */
    void onWait(LongConsumer wakeBy) {
        alarm = wakeBy;
    }

    /** A message that has a {@link HeldMessage#retryAt} starts its line asleep. */
    @Override
    public void add(HeldMessage message) {
        Line line = lines.computeIfAbsent(message.orderKey, Line::new);
        message.line = line;
        message.place = places++;
        line.waiting.add(message);
        waiting++;
        if (line.asleep) {
            asleep++;
        } else if (line.waiting.size() == 1) {
            line.wakeAt = line.wakeAt.isPresent() ? line.wakeAt : message.retryAt;
            resume(line);
        }
        afterChange();
    }

    @Override
    public boolean hasNext() {
        Line first = ready.peek();
        if (first == null || isolated != null) {
            return false;
        }
        if (breaker.isTripped()) {
            return callbacks == 0 && breaker.mayTry();
        }
        return callbacks == 0 || !first.waiting.element().suspect;
    }

    @Override
    public List<HeldMessage> next() {
        Line line = ready.remove();
        HeldMessage first = start(line);
        callbacks++;
        isolated = first.suspect ? line : null;
        List<HeldMessage> batch = dispatcher.batchSize() == 1 || first.suspect || breaker.isTripped()
                ? List.of(first)
                : fillBatch(first, line);
        afterChange();
        return batch;
    }

    @Override
    public void finished(List<HeldMessage> batch) {
        if (isCurrent(requireNonNull(batch.get(0).line))) {
            callbacks--;
        }
        // Backwards, so that those to be retried are in their order again.
        for (int i = batch.size() - 1; i >= 0; i--) {
            HeldMessage message = batch.get(i);
            Line line = requireNonNull(message.line);
            if (message.afterSettlement == null) {
                line.started--;
            }
            if (message.retryAt.isPresent() && isCurrent(line)) {
                line.waiting.addFirst(message);
                line.wakeAt = message.retryAt;
                waiting++;
            }
        }
        for (HeldMessage message : batch) {
            Line line = requireNonNull(message.line);
            if (line.inCallback) {
                line.inCallback = false;
                if (line.wakeAt.isPresent()) {
                    failingKeys.add(line.key);
                } else if (!failingKeys.isEmpty()) {
                    failingKeys.remove(line.key);
                }
                resume(line);
            }
        }
        afterChange();
    }

    /** The broker has the outcome of a message with an {@link HeldMessage#afterSettlement}. This may come before {@link #finished}. */
    void settled(HeldMessage message) {
        Line line = requireNonNull(message.line);
        line.started--;
        resume(line);
        afterChange();
    }

    /** A line that wakes goes behind the others, so that tries rotate while the breaker is tripped. */
    void wake(long now) {
        while (!sleeping.isEmpty() && now - sleeping.element().wakeAt.orElseThrow() >= 0) {
            Line line = sleeping.remove();
            line.asleep = false;
            line.wakeAt = OptionalLong.empty();
            line.place = places++;
            asleep -= line.waiting.size();
            ready.add(line);
        }
        afterChange();
    }

    /** When the passing of time next lets something start, if it will. */
    OptionalLong nextWake() {
        OptionalLong line = sleeping.isEmpty() ? OptionalLong.empty() : sleeping.element().wakeAt;
        if (ready.isEmpty() || !breaker.isTripped() || breaker.mayTry()) {
            return line;
        }
        return line.isPresent() && line.getAsLong() - breaker.nextTry() < 0 ? line : OptionalLong.of(breaker.nextTry());
    }

    /** How many messages can do nothing but wait for a time to come. */
    int resting() {
        return callbacks == 0 && breaker.isTripped() && !breaker.mayTry() ? waiting : asleep;
    }

    /** How many messages are in sleeping lines. Any thread may ask, also for the next two. */
    int behindFailures() {
        return behindFailures;
    }

    /** The same, or while workers lack work, all that are behind another of their key. */
    int blocked() {
        return blocked;
    }

    /** The keys whose last callback ended in a retry. */
    Set<Object> failingKeys() {
        return failingKeys;
    }

    /** Not the oldest of all, which would take a search. */
    @Override
    public @Nullable HeldMessage oldest() {
        Line first = ready.peek();
        return first == null ? null : first.waiting.peek();
    }

    @Override
    public List<HeldMessage> removeAll() {
        List<HeldMessage> all = new ArrayList<>(waiting);
        lines.values().forEach(line -> all.addAll(line.waiting));
        all.sort(Comparator.comparingLong(message -> message.place));
        lines.clear();
        ready.clear();
        sleeping.clear();
        failingKeys.clear();
        isolated = null;
        callbacks = 0;
        waiting = 0;
        asleep = 0;
        afterChange();
        return all;
    }

    private List<HeldMessage> fillBatch(HeldMessage first, Line own) {
        List<HeldMessage> batch = new ArrayList<>(List.of(first));
        Line line = own;
        while (batch.size() < dispatcher.batchSize()) {
            if (!joins(first, line)) {
                line = ready.peek();
                if (line == null || !joins(first, line)) {
                    break;
                }
                ready.remove();
            }
            batch.add(start(line));
        }
        return batch;
    }

    private boolean joins(HeldMessage first, Line line) {
        HeldMessage next = line.waiting.peek();
        return next != null && !next.suspect && dispatcher.together(first, next);
    }

    private HeldMessage start(Line line) {
        HeldMessage message = line.waiting.remove();
        message.retryAt = OptionalLong.empty();
        line.started++;
        line.inCallback = true;
        waiting--;
        return message;
    }

    /** Puts a line that is in neither queue where it belongs, once none of its events is under way. */
    private void resume(Line line) {
        if (line.started > 0 || line.inCallback || !isCurrent(line)) {
            return;
        }
        if (line.equals(isolated)) {
            isolated = null;
        }
        if (line.waiting.isEmpty()) {
            lines.remove(line.key);
        } else if (line.wakeAt.isPresent()) {
            line.asleep = true;
            asleep += line.waiting.size();
            sleeping.add(line);
        } else {
            line.place = line.waiting.element().place;
            ready.add(line);
        }
    }

    /** False for a line from before {@link #removeAll}. */
    private boolean isCurrent(Line line) {
        return line.equals(lines.get(line.key));
    }

    private void afterChange() {
        if (!sleeping.isEmpty() || breaker.isTripped()) {
            nextWake().ifPresent(alarm);
        }
        int now = ready.size() + callbacks < concurrency ? waiting - ready.size() : asleep;
        if (blocked != now) {
            blocked = now;
        }
        if (behindFailures != asleep) {
            behindFailures = asleep;
        }
    }
}
