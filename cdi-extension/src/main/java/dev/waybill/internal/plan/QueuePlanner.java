package dev.waybill.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.UnknownKeys;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.contract.Names;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Groups handlers into queues, and reads each queue's policy. */
final class QueuePlanner {
    private static final String PREFIX = "waybill.queue";

    private final Settings settings;
    private final TransportPlanner transports;
    private final boolean observesUndeliverable;
    private final Section root;
    private final List<String> consume;
    private final String group;

    QueuePlanner(Settings settings, TransportPlanner transports, boolean observesUndeliverable) {
        this.settings = settings;
        this.transports = transports;
        this.observesUndeliverable = observesUndeliverable;
        root = settings.root();
        consume = root.get("consume", Values::list).orElse(List.of());
        group = root.get("group", Values::text).orElse("");
    }

    List<QueuePlan> plan(List<HandlerMethod> handlers) {
        Map<String, List<HandlerMethod>> byPattern = handlers.stream()
                .collect(Collectors.groupingBy(
                        handler -> handler.contract().pattern(), TreeMap::new, Collectors.toList()));
        checkGroupAndConsume(byPattern.keySet());
        queue(List.of(), List.of());

        Map<List<String>, List<String>> patternsByQueue = new LinkedHashMap<>();
        for (String pattern : byPattern.keySet()) {
            Section keys = settings.inheriting(PREFIX, List.of(pattern));
            String transport = keys.get("transport", Values::text).orElse(TransportPlan.DEFAULT);
            List<String> queue = keys.get("address", Values::text)
                    .map(address -> List.of(transport, address))
                    .orElse(List.of(pattern));
            patternsByQueue.computeIfAbsent(queue, key -> new ArrayList<>()).add(pattern);
        }
        return patternsByQueue.values().stream()
                .map(patterns -> queue(
                        patterns,
                        patterns.stream()
                                .flatMap(pattern -> requireNonNull(byPattern.get(pattern)).stream())
                                .toList()))
                .toList();
    }

    private void checkGroupAndConsume(Set<String> handled) {
        for (String pattern : consume) {
            if (!pattern.equals("*") && !handled.contains(pattern)) {
                root.reject(
                        "consume",
                        "lists '" + Text.line(pattern) + "', which has no handler (there are " + handled + "); "
                                + UnknownKeys.INVISIBLE_HANDLER);
            }
        }
        if (consume.contains("*") && handled.isEmpty()) {
            root.reject("consume", "finds no handler in this application; " + UnknownKeys.INVISIBLE_HANDLER);
        }
        if (!group.isEmpty()) {
            Names.checkGroup(group).ifPresent(problem -> root.reject("group", "is wrong: " + problem));
        } else if (!consume.isEmpty()) {
            root.reject("group", "is missing, and consuming needs it; set it to the name of this service");
        }
    }

    private boolean isActive(String pattern) {
        return consume.contains("*") || consume.contains(pattern);
    }

    private QueuePlan queue(List<String> patterns, List<HandlerMethod> handlers) {
        return queue(patterns, handlers, patterns.stream().anyMatch(this::isActive));
    }

    private QueuePlan queue(List<String> patterns, List<HandlerMethod> handlers, boolean active) {
        Section keys = settings.inheriting(PREFIX, patterns);
        boolean request =
                handlers.stream().anyMatch(handler -> handler.operation().request());

        TransportPlan transport = transports.chosenBy(keys, active);
        if (patterns.size() > 1) {
            checkShared(keys, patterns, handlers);
        }
        if (active && transport != null) {
            checkTransport(keys, transport, request);
        }
        QueueSpec.Limits limits = new QueueSpec.Limits(
                keys.get("prefetch", Values::count).orElse(1000),
                keys.get("max-buffered", Values::size).orElse(64L << 20),
                keys.get("lease", Values::duration).orElse(Duration.ofSeconds(30)),
                keys.get("max-attempts", Values::count).orElse(5),
                keys.get("max-length", Values::count).orElse(null),
                keys.get("dead-letter-retention", Values::duration).orElse(null));
        QueueSpec spec = new QueueSpec(
                group,
                patterns,
                request,
                keys.get("address", Values::text).orElse(null),
                keys.get("declare", Values::flag).orElse(true),
                limits,
                retryDelays(keys, limits.maxAttempts()));
        QueuePlan.Policy policy = new QueuePlan.Policy(
                keys.get("autostart", Values::flag).orElse(true),
                keys.get("default-version", Values::count).orElse(1),
                keys.get("concurrency", Values::count).orElse(request ? 32 : 1),
                keys.get("batch-size", Values::count).orElse(100),
                keys.get("handler-timeout", Values::duration).orElse(Duration.ofMinutes(15)),
                keys.get("max-message-size", Values::size).orElse(16L << 20),
                request || handlers.isEmpty()
                        ? ignoredInbox(keys, patterns, request)
                        : transports.database(keys, "inbox"),
                !request
                        && !handlers.isEmpty()
                        && keys.get("inbox", Values::text).isPresent(),
                keys.get("inbox-retention", Values::duration).orElse(Duration.ofDays(7)),
                keys.get("rollout-window", Values::durationOrZero).orElse(Duration.ofMinutes(10)),
                ForeignMessages.read(keys, patterns, names -> settings.inheriting(PREFIX, names)));
        return new QueuePlan(spec, transport, active, policy, handlers);
    }

    /** Requests ignore an inbox that is set for all queues, but one that is set for a request is a mistake. */
    private @Nullable TransportPlan ignoredInbox(Section keys, List<String> patterns, boolean request) {
        if (transports.database(keys, "inbox") != null
                && request
                && settings.own(PREFIX, patterns.get(0)).isSet("inbox")) {
            keys.reject("inbox", "is for events, since a request never runs twice; remove it");
        }
        return null;
    }

    /** The queue of this group's outbox in a database. */
    QueuePlan outbox(TransportPlan database) {
        if (group.isEmpty()) {
            root.reject("group", "is missing, and an outbox needs it; set it to the name of this service");
        }
        QueuePlan queue = queue(List.of("outbox." + database.name()), List.of(), false);
        QueueSpec spec = queue.spec();
        return new QueuePlan(
                new QueueSpec(group, spec.patterns(), false, null, true, spec.limits(), spec.retryDelays()),
                database,
                true,
                queue.policy(),
                List.of());
    }

    private void checkShared(Section keys, List<String> patterns, List<HandlerMethod> handlers) {
        if (handlers.stream()
                        .map(handler -> handler.operation().request())
                        .distinct()
                        .count()
                > 1) {
            keys.reject("address", "is shared by events and requests " + patterns + "; give each kind its own");
        }
        if (patterns.stream().map(this::isActive).distinct().count() > 1) {
            keys.reject(
                    "address", "is shared by " + patterns + ", and one consumer reads it; list all in waybill.consume");
        }
    }

    private void checkTransport(Section keys, TransportPlan transport, boolean request) {
        if (transport.requiresPrefetch() && !keys.isSet("prefetch")) {
            keys.reject(
                    "prefetch",
                    "is missing, and " + transport + " needs it; set it, or waybill.queue.prefetch, e.g. to 256");
        }
        if (request && !transport.capabilities().requestResponse()) {
            keys.reject("transport", "leads to " + transport + ", which has no requests; name another transport");
        }
        if (!request && !transport.capabilities().lossless() && !observesUndeliverable) {
            keys.reject(
                    "transport",
                    "leads to " + transport + ", which cannot retry or keep a failed event; "
                            + "add an @Observes Undeliverable method, or use a durable transport");
        }
    }

    private static List<Duration> retryDelays(Section keys, int maxAttempts) {
        Duration first = keys.get("retry-delay", Values::duration).orElse(Duration.ofSeconds(1));
        Optional<Duration> configuredCap = keys.get("max-retry-delay", Values::duration);
        if (configuredCap.isPresent() && configuredCap.get().compareTo(first) < 0) {
            keys.reject("max-retry-delay", "is below the retry-delay of " + Text.of(first) + "; raise it");
        }
        Duration cap = Collections.max(List.of(first, configuredCap.orElse(Duration.ofSeconds(30))));
        List<Duration> delays = new ArrayList<>(List.of(first));
        Duration delay = first;
        while (delays.size() < maxAttempts - 1 && delay.compareTo(cap) < 0) {
            delay = Collections.min(List.of(delay.plus(delay), cap));
            delays.add(delay);
        }
        return delays;
    }
}
