package dev.waybill.internal.control;

import dev.waybill.QueueInfo;
import dev.waybill.internal.consume.ActiveQueue;
import dev.waybill.internal.consume.ConsumerRegistry;
import dev.waybill.internal.consume.QueueStatus;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.threads.Supervisor;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Spreads ordered queues over the replicas. One that stands by for more than its share says so every few seconds, and an
 * owner with at least two more hands it one.
 */
public final class OwnerBalancer implements Supervisor.Supervised {
    private static final String WAITS = "waits";
    private static final long EVERY_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final ConsumerRegistry consumers;
    private final GroupChannel channel;
    private final Timekeeper time;
    private long toldAt;

    public OwnerBalancer(ConsumerRegistry consumers, GroupChannel channel, Timekeeper time) {
        this.consumers = consumers;
        this.channel = channel;
        this.time = time;
        toldAt = time.nanoTime();
        channel.on(WAITS, this::offer);
    }

    /** The supervisor's round serves as its timer. */
    @Override
    public void repair() {
        if (time.nanoTime() - toldAt < EVERY_NANOS) {
            return;
        }
        toldAt = time.nanoTime();
        int owned = queuesThatAre(QueueInfo.State.RUNNING).size();
        List<ActiveQueue> awaited = queuesThatAre(QueueInfo.State.STANDING_BY);
        if (awaited.size() >= owned + 2) {
            List<String> words = new ArrayList<>(List.of(Integer.toString(owned)));
            awaited.forEach(queue -> words.add(queue.plan().label()));
            var unused = channel.tell(WAITS, words);
        }
    }

    /** Gives away half of the difference. */
    private void offer(List<String> words) {
        List<ActiveQueue> owned = queuesThatAre(QueueInfo.State.RUNNING);
        long theirs = Math.max(0, Wire.number(words.get(0)).orElse(owned.size()));
        Set<String> awaited = Set.copyOf(words.subList(1, words.size()));
        owned.stream()
                .filter(queue -> awaited.contains(queue.plan().label()))
                .limit(Math.max(0, owned.size() - theirs) / 2)
                .forEach(consumers::handOver);
    }

    private List<ActiveQueue> queuesThatAre(QueueInfo.State state) {
        return consumers.status().stream()
                .filter(status -> status.state() == state)
                .map(QueueStatus::queue)
                .filter(queue -> queue.plan().sharing() == QueuePlan.Sharing.ORDERED
                        && !queue.plan().isOutbox())
                .toList();
    }
}
