package dev.waybill.console.internal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waybill.QueueInfo;
import dev.waybill.Queues;
import dev.waybill.ReplicaInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The group's queues and transports. All who watch share one reading a second, so more pages add no load at the broker. */
final class Overview {
    private static final Duration FRESH = Duration.ofSeconds(1);
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /** What a queue does in the whole group, the worst first. */
    private enum GroupState {
        FAILING,
        PAUSED,
        PARTLY_PAUSED,
        STANDING_BY,
        RUNNING,
        STOPPED
    }

    private record Member(ReplicaInfo replica, QueueInfo queue) {}

    private record Row(QueueInfo queue, GroupState state, List<Member> members) {
        /** A stopped queue is waiting for a drain, which is no trouble. */
        GroupState urgency() {
            return state == GroupState.STOPPED ? GroupState.RUNNING : state;
        }
    }

    private record Reading(ObjectNode json, long at, long changes) {}

    private final ReentrantLock reading = new ReentrantLock();
    private final AtomicLong changes = new AtomicLong();
    private @Nullable Reading last;

    /** The caller must not change it. Only one thread waits for a broker that has stopped answering. */
    ObjectNode of(Queues queues) {
        try {
            if (!reading.tryLock(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new Problem(503, "A broker has not answered for some seconds. Check that it is up and in reach.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Problem(503, "The application is stopping.");
        }
        try {
            long seen = changes.get();
            if (last == null || last.changes() != seen || System.nanoTime() - last.at() > FRESH.toNanos()) {
                last = new Reading(read(queues), System.nanoTime(), seen);
            }
            return last.json();
        } finally {
            reading.unlock();
        }
    }

    /** Makes the next reading show a change that was just made. */
    void forget() {
        changes.incrementAndGet();
    }

    private static ObjectNode read(Queues queues) {
        Map<String, List<Member>> members = new HashMap<>();
        for (ReplicaInfo replica : queues.replicas()) {
            for (QueueInfo queue : replica.queues()) {
                members.computeIfAbsent(queue.name(), name -> new ArrayList<>()).add(new Member(replica, queue));
            }
        }
        ObjectNode json = Json.object().put("time", Instant.now().toString());
        ArrayNode rows = json.putArray("queues");
        queues.list().stream()
                .map(queue -> row(queue, members.getOrDefault(queue.name(), List.of())))
                .sorted(Comparator.comparing(Row::urgency)
                        .thenComparing(row -> row.queue().deadLetters().orElse(0) == 0)
                        .thenComparing(row -> row.queue().name()))
                .forEach(row -> write(row, rows.addObject()));
        ArrayNode transports = json.putArray("transports");
        queues.transports()
                .forEach(transport -> transports
                        .addObject()
                        .put("name", transport.name())
                        .put("type", transport.type())
                        .put("trouble", transport.trouble()));
        return json;
    }

    private static Row row(QueueInfo queue, List<Member> members) {
        List<QueueInfo.State> states =
                members.stream().map(member -> member.queue().state()).toList();
        GroupState state = GroupState.STOPPED;
        if (states.contains(QueueInfo.State.FAILING)) {
            state = GroupState.FAILING;
        } else if (states.contains(QueueInfo.State.PAUSED)) {
            state = states.stream().allMatch(QueueInfo.State.PAUSED::equals)
                    ? GroupState.PAUSED
                    : GroupState.PARTLY_PAUSED;
        } else if (states.contains(QueueInfo.State.RUNNING)) {
            state = GroupState.RUNNING;
        } else if (states.contains(QueueInfo.State.STANDING_BY)) {
            state = GroupState.STANDING_BY;
        }
        return new Row(queue, state, members);
    }

    private static void write(Row row, ObjectNode json) {
        QueueInfo queue = row.queue();
        json.put("name", queue.name())
                .put("kind", Json.word(queue.kind()))
                .put("transport", queue.transport())
                .put("state", Json.word(row.state()))
                .put("backlog", boxed(queue.backlog()))
                .put(
                        "inHand",
                        row.members().stream()
                                .mapToLong(member -> member.queue().inHand())
                                .sum())
                .put("deadLetters", boxed(queue.deadLetters()));
        ArrayNode replicas = json.putArray("replicas");
        for (Member member : row.members()) {
            ArrayNode pausedBy = replicas.addObject()
                    .put("id", member.replica().id())
                    .put("host", member.replica().host())
                    .put("self", member.replica().self())
                    .put("state", Json.word(member.queue().state()))
                    .put("trouble", member.queue().trouble())
                    .put("inHand", member.queue().inHand())
                    .put("processed", member.queue().processed())
                    .put("failed", member.queue().failed())
                    .putArray("pausedBy");
            member.queue().pausedBy().stream().sorted().map(Json::word).forEach(pausedBy::add);
        }
    }

    private static @Nullable Long boxed(OptionalLong count) {
        return count.isPresent() ? Long.valueOf(count.getAsLong()) : null;
    }
}
