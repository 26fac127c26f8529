package dev.waybill.internal.plan;

import dev.waybill.internal.codec.JsonLibrary;
import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.contract.ClientMethod;
import dev.waybill.internal.contract.Contracts;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.report.Problems;
import dev.waybill.internal.threads.ThreadKind;
import dev.waybill.internal.threads.Threads;
import dev.waybill.spi.TransportFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Makes the plan. It reads every key that could apply, so that the rest can be reported as unknown. */
public final class Planner {
    private final Settings settings;
    private final Problems problems;
    private final TransportPlanner transports;

    public Planner(
            Settings settings,
            List<TransportFactory> factories,
            ThreadFactory threads,
            Function<String, Optional<?>> namedBeans,
            Problems problems) {
        this.settings = settings;
        this.problems = problems;
        this.transports = new TransportPlanner(settings, factories, threads, namedBeans);
    }

    /** The plan is sound only if no problem was reported. */
    public Plan plan(Contracts contracts, boolean observesUndeliverable) {
        contracts.check(problems);
        Section root = settings.root();
        QueuePlanner queuePlanner = new QueuePlanner(settings, transports, observesUndeliverable);
        List<QueuePlan> queues = new ArrayList<>(queuePlanner.plan(contracts.handlers()));
        Map<TransportPlan, QueuePlan> outboxes = new LinkedHashMap<>();
        Map<String, ClientPlan> clients =
                clients(contracts, database -> outboxes.computeIfAbsent(database, queuePlanner::outbox));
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
                root.get("json", Values.keyword(JsonLibrary.class)).orElse(JsonLibrary.JACKSON),
                transports.plans(),
                List.copyOf(queues),
                clients);
        settings.reportUnknown(transports::ignores);
        return plan;
    }

    private static ThreadKind threads(Section root) {
        ThreadKind kind = root.get("threads", Values.keyword(ThreadKind.class)).orElse(ThreadKind.AUTO);
        if (kind == ThreadKind.VIRTUAL && Runtime.version().feature() < Threads.FIRST_JDK_WITH_VIRTUAL_THREADS) {
            root.reject("threads", "needs JDK 21 or later; use 'platform', or a newer JDK");
        }
        return kind;
    }

    private Map<String, ClientPlan> clients(Contracts contracts, Function<TransportPlan, QueuePlan> outboxes) {
        client(settings.inheriting("waybill.client", List.of()), "", true, false, outboxes);
        Map<String, List<Operation>> byPattern = contracts.clients().stream()
                .map(ClientMethod::operation)
                .collect(Collectors.groupingBy(Operation::pattern, TreeMap::new, Collectors.toList()));
        Map<String, ClientPlan> plans = new HashMap<>();
        byPattern.forEach((pattern, operations) -> {
            boolean injected = operations.stream().map(Operation::owner).anyMatch(contracts.injected()::contains);
            Section keys = settings.inheriting("waybill.client", List.of(pattern));
            plans.put(pattern, client(keys, pattern, operations.get(0).request(), injected, outboxes));
        });
        return Map.copyOf(plans);
    }

    private ClientPlan client(
            Section keys,
            String pattern,
            boolean request,
            boolean injected,
            Function<TransportPlan, QueuePlan> outboxes) {
        TransportPlan database = transports.database(keys, "outbox");
        if (request && injected && !keys.isSet("timeout")) {
            keys.reject(
                    "timeout",
                    "is missing, and requests have no default; set it, or waybill.client.timeout, e.g. to 5s");
        }
        return new ClientPlan(
                pattern,
                transports.chosenBy(keys, injected),
                keys.get("timeout", Values::duration).orElse(null),
                keys.get("publish-timeout", Values::duration).orElse(Duration.ofSeconds(30)),
                keys.get("max-in-flight", Values::count).orElse(10_000),
                keys.get("max-buffered", Values::size).orElse(64L << 20),
                keys.get("require-consumer", Values::flag).orElse(true),
                database == null || request ? null : outboxes.apply(database));
    }
}
