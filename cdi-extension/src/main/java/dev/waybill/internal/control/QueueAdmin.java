package dev.waybill.internal.control;

import dev.waybill.ContractInfo;
import dev.waybill.MessagingException;
import dev.waybill.QueueInfo;
import dev.waybill.Queues;
import dev.waybill.ReplicaInfo;
import dev.waybill.TransportInfo;
import dev.waybill.TransportUnavailableException;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.internal.consume.ActiveQueue;
import dev.waybill.internal.consume.ActiveQueues;
import dev.waybill.internal.consume.ConsumerRegistry;
import dev.waybill.internal.consume.QueueStatus;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Transport;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reports on the active queues, and pauses them here or in the whole group. */
public final class QueueAdmin implements Queues {
    private static final Logger LOG = System.getLogger(QueueAdmin.class.getName());
    private static final String PAUSE = "pause";
    private static final String RESUME = "resume";

    private final ActiveQueues queues;
    private final ConsumerRegistry consumers;
    private final @Nullable GroupChannel channel;
    private final Inventory inventory;
    private final ReplicaRoll roll;

    /** {@code self} names this replica in its group. */
    public QueueAdmin(
            String self,
            ActiveQueues queues,
            ConsumerRegistry consumers,
            @Nullable GroupChannel channel,
            Inventory inventory,
            Timekeeper time) {
        this.queues = queues;
        this.consumers = consumers;
        this.channel = channel;
        this.inventory = inventory;
        roll = new ReplicaRoll(self, channel, () -> list(false), time);
        if (channel != null) {
            channel.on(PAUSE, words -> obey(words.get(0), true));
            channel.on(RESUME, words -> obey(words.get(0), false));
        }
    }

    @Override
    public List<QueueInfo> list() {
        return list(true);
    }

    @Override
    public List<ReplicaInfo> replicas() {
        return roll.call();
    }

    @Override
    public List<TransportInfo> transports() {
        return inventory.transports();
    }

    @Override
    public List<ContractInfo> contracts() {
        return inventory.contracts();
    }

    private List<QueueInfo> list(boolean withCounts) {
        List<QueueStatus> loops = consumers.status();
        return queues.all().stream()
                .filter(queue -> isShown(queue, loops))
                .map(queue -> describe(queue, loops, withCounts))
                .toList();
    }

    /** The state of each queue, without asking a broker. */
    public Map<QueuePlan, QueueInfo.State> states() {
        List<QueueStatus> loops = consumers.status();
        return queues.all().stream()
                .filter(queue -> isShown(queue, loops))
                .collect(Collectors.toMap(
                        ActiveQueue::plan,
                        queue -> describe(queue, loops, false).state()));
    }

    @Override
    public QueueInfo get(String name) {
        List<QueueStatus> loops = consumers.status();
        List<ActiveQueue> named = queues.named(name);
        return describe(
                named.stream()
                        .filter(queue -> isShown(queue, loops))
                        .findFirst()
                        .orElse(named.get(0)),
                loops,
                true);
    }

    @Override
    public void pause(String name) {
        setPaused(name, true);
    }

    @Override
    public void resume(String name) {
        setPaused(name, false);
    }

    @Override
    public void pauseGroup(String name) {
        setPausedInGroup(name, true);
    }

    @Override
    public void resumeGroup(String name) {
        setPausedInGroup(name, false);
    }

    private void setPaused(String name, boolean paused) {
        consumers.setPaused(queues.named(name), paused);
        LOG.log(Level.INFO, "An operator has " + (paused ? "paused '" : "resumed '") + name + "'");
    }

    private void setPausedInGroup(String name, boolean paused) {
        if (channel == null) {
            throw new TransportUnsupportedException(
                    "This replica has no channel to the others of its group; set waybill.group-control=true, and consume from a transport that has broadcasts");
        }
        setPaused(name, paused);
        try {
            channel.tell(paused ? PAUSE : RESUME, List.of(name)).join();
        } catch (CompletionException e) {
            throw new TransportUnavailableException(
                    "'" + name + "' is " + (paused ? "paused" : "resumed")
                            + " here, but the other replicas may not know: " + Failures.summary(Failures.unwrap(e)),
                    e.getCause());
        }
    }

    /** A replica of another release may name a queue that this one lacks. */
    private void obey(String name, boolean paused) {
        if (queues.all().stream().anyMatch(queue -> queue.plan().goesBy(name))) {
            setPaused(name, paused);
        }
    }

    /** The former queue of a pattern is shown only while it is read. */
    private static boolean isShown(ActiveQueue queue, List<QueueStatus> loops) {
        return !queue.plan().former()
                || loops.stream().anyMatch(loop -> loop.queue().equals(queue));
    }

    private QueueInfo describe(ActiveQueue queue, List<QueueStatus> all, boolean withCounts) {
        List<QueueStatus> loops =
                all.stream().filter(loop -> loop.queue().equals(queue)).toList();
        Set<QueueInfo.PauseReason> reasons = EnumSet.noneOf(QueueInfo.PauseReason.class);
        if (queue.pausedByOperator().get()) {
            reasons.add(QueueInfo.PauseReason.OPERATOR);
        }
        if (queue.breaker().isTripped()) {
            reasons.add(QueueInfo.PauseReason.BREAKER);
        }
        if (consumers.pause().appliesTo(queue)) {
            reasons.add(QueueInfo.PauseReason.SERVER);
        }
        Optional<String> trouble = loops.stream()
                .flatMap(loop -> Stream.ofNullable(loop.trouble()))
                .findFirst();
        QueueInfo.State state =
                loops.stream().map(QueueStatus::state).sorted().findFirst().orElse(QueueInfo.State.STOPPED);
        if (trouble.isPresent()) {
            state = QueueInfo.State.FAILING;
        } else if (!reasons.isEmpty()) {
            state = QueueInfo.State.PAUSED;
        }
        QueuePlan plan = queue.plan();
        boolean kept = withCounts && !plan.spec().request() && !plan.isBroadcast();
        return new QueueInfo(
                plan.label(),
                kind(plan),
                plan.activeTransport().name(),
                state,
                reasons,
                trouble.orElse(null),
                loops.stream().mapToInt(QueueStatus::held).sum(),
                queue.runs().processed(),
                queue.runs().failed(),
                count(queue, kept, transport -> transport.backlog(plan.spec())),
                count(
                        queue,
                        kept && plan.keepsDeadLetters(),
                        transport -> OptionalLong.of(
                                transport.deadLetters(plan.spec()).estimate())));
    }

    private static QueueInfo.Kind kind(QueuePlan plan) {
        if (plan.spec().request()) {
            return QueueInfo.Kind.REQUESTS;
        }
        if (plan.isOutbox()) {
            return QueueInfo.Kind.OUTBOX;
        }
        return switch (plan.sharing()) {
            case COMPETING -> QueueInfo.Kind.EVENTS;
            case ORDERED -> QueueInfo.Kind.ORDERED_EVENTS;
            case BROADCAST -> QueueInfo.Kind.BROADCAST;
        };
    }

    private static OptionalLong count(ActiveQueue queue, boolean applies, Function<Transport, OptionalLong> counting) {
        try {
            // Counting can declare a queue, which would bring back one that was just retired.
            return applies && !queue.isGone()
                    ? counting.apply(queue.connection().transport())
                    : OptionalLong.empty();
        } catch (MessagingException e) {
            LOG.log(Level.DEBUG, "The broker gave no count for " + queue.plan().name(), e);
            return OptionalLong.empty();
        }
    }
}
