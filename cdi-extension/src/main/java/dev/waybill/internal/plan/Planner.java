package dev.waybill.internal.plan;

import dev.waybill.Queues;
import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.contract.Contracts;
import dev.waybill.internal.contract.Names;
import dev.waybill.internal.report.Problems;
import dev.waybill.internal.threads.ThreadKind;
import dev.waybill.internal.threads.Threads;
import dev.waybill.spi.Feature;
import dev.waybill.spi.TransportFactory;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes the plan. It reads every key that could apply, so that the rest can be reported as unknown. */
public final class Planner {
    private final Settings settings;
    private final Problems problems;
    private final TransportPlanner transports;

    public Planner(
            Settings settings,
            List<TransportFactory> factories,
            ThreadFactory threads,
            NamedBeans namedBeans,
            Problems problems) {
        this.settings = settings;
        this.problems = problems;
        this.transports = new TransportPlanner(settings, factories, threads, namedBeans);
    }

    /** The plan is sound only if no problem was reported. {@code keyed} tells a payload type that has an ordering key. */
    public Plan plan(Contracts contracts, Predicate<Type> keyed, boolean observesUndeliverable) {
        contracts.check(problems);
        Section root = settings.root();
        Map<String, String> topics = contracts.topics();
        QueuePlanner queuePlanner =
                new QueuePlanner(settings, transports, Set.copyOf(topics.values()), keyed, observesUndeliverable);
        List<QueuePlan> queues = new ArrayList<>(queuePlanner.plan(contracts.handlers()));
        Map<TransportPlan, QueuePlan> outboxes = new LinkedHashMap<>();
        ClientPlanner clientPlanner = new ClientPlanner(
                settings, transports, database -> outboxes.computeIfAbsent(database, queuePlanner::outbox));
        Map<String, ClientPlan> clients = clientPlanner.plan(contracts);
        BusPlan bus = clientPlanner.bus(contracts);
        for (QueuePlan outbox : outboxes.values()) {
            if (queues.stream()
                    .anyMatch(queue ->
                            queue.spec().patterns().contains(outbox.spec().pattern()))) {
                problems.add(
                        outbox.spec().pattern(), "is the pattern of a handler, and the name of an outbox; rename one");
            }
            queues.add(outbox);
        }
        Plan plan = new Plan(
                root.get("grace", Values::durationOrZero).orElse(Duration.ofSeconds(20)),
                threads(root),
                propagatedHeaders(root),
                transports.plans(),
                List.copyOf(queues),
                clients,
                Map.copyOf(topics),
                bus,
                controlTransport(root, contracts, queues)
                        .map(queuePlanner::control)
                        .orElse(null));
        settings.reportUnknown(transports::ignores);
        return plan;
    }

    /** The replicas talk to each other only if they have a use for it, since it takes a queue and permissions. */
    private static Optional<TransportPlan> controlTransport(Section root, Contracts contracts, List<QueuePlan> queues) {
        long ordered = queues.stream()
                .filter(queue -> queue.active()
                        && queue.sharing() == QueuePlan.Sharing.ORDERED
                        && !queue.isOutbox()
                        && !queue.former())
                .count();
        boolean wanted = root.get("group-control", Values::flag)
                .orElse(contracts.injected().contains(Queues.class) || ordered > 1);
        return queues.stream()
                .filter(queue -> wanted && queue.active())
                .flatMap(queue -> Stream.ofNullable(queue.transport()))
                .filter(transport -> transport.has(Feature.BROADCAST))
                .findFirst();
    }

    private static ThreadKind threads(Section root) {
        ThreadKind kind = root.get("threads", Values.keyword(ThreadKind.class)).orElse(ThreadKind.AUTO);
        if (kind == ThreadKind.VIRTUAL && Runtime.version().feature() < Threads.FIRST_JDK_WITH_VIRTUAL_THREADS) {
            root.reject("threads", "needs JDK 21 or later; use 'platform', or a newer JDK");
        }
        return kind;
    }

    private static List<String> propagatedHeaders(Section root) {
        List<String> names = root.get("propagate-headers", Values::list).orElse(List.of());
        for (String name : names) {
            Names.checkUserHeader(name).ifPresent(problem -> root.reject("propagate-headers", "is wrong: " + problem));
        }
        return names;
    }
}
