package dev.waybill.internal.plan;

import dev.waybill.internal.codec.JsonLibrary;
import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.contract.Contracts;
import dev.waybill.internal.contract.Names;
import dev.waybill.internal.report.Problems;
import dev.waybill.internal.threads.ThreadKind;
import dev.waybill.internal.threads.Threads;
import dev.waybill.spi.TransportFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;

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

    /** The plan is sound only if no problem was reported. */
    public Plan plan(Contracts contracts, boolean observesUndeliverable) {
        contracts.check(problems);
        Section root = settings.root();
        QueuePlanner queuePlanner = new QueuePlanner(settings, transports, observesUndeliverable);
        List<QueuePlan> queues = new ArrayList<>(queuePlanner.plan(contracts.handlers()));
        Map<TransportPlan, QueuePlan> outboxes = new LinkedHashMap<>();
        Map<String, ClientPlan> clients = new ClientPlanner(
                        settings, transports, database -> outboxes.computeIfAbsent(database, queuePlanner::outbox))
                .plan(contracts);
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
                propagatedHeaders(root),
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

    private static List<String> propagatedHeaders(Section root) {
        List<String> names = root.get("propagate-headers", Values::list).orElse(List.of());
        for (String name : names) {
            Names.checkUserHeader(name).ifPresent(problem -> root.reject("propagate-headers", "is wrong: " + problem));
        }
        return names;
    }
}
