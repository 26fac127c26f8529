package dev.waybill.internal.plan;

import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.contract.Names;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the limits and the policy of one queue from its keys. */
record QueueSettings(
        Settings settings, TransportPlanner transports, Section keys, List<String> names, Set<String> ignoredAnyway) {
    static final String PREFIX = "waybill.queue";

    QueueSettings(Settings settings, TransportPlanner transports, Section keys, List<String> names) {
        this(settings, transports, keys, names, Set.of());
    }

    QueueSettings alsoIgnoring(Set<String> patterns) {
        return new QueueSettings(settings, transports, keys, names, patterns);
    }

    /** A key that is set for all queues is ignored by those that it cannot apply to. */
    boolean isOwn(String key) {
        return names.stream().anyMatch(name -> settings.own(PREFIX, name).isSet(key));
    }

    QueueSpec.Limits limits(Duration defaultLease) {
        return new QueueSpec.Limits(
                keys.get("prefetch", Values::count).orElse(1000),
                keys.get("max-buffered", Values::size).orElse(64L << 20),
                keys.get("lease", Values::duration).orElse(defaultLease),
                maxAttempts(),
                keys.get("max-length", Values::count).orElse(null),
                keys.get("dead-letter-retention", Values::duration).orElse(null));
    }

    List<Duration> retryDelays() {
        Duration first = keys.get("retry-delay", Values::duration).orElse(Duration.ofSeconds(1));
        Optional<Duration> configuredCap = keys.get("max-retry-delay", Values::duration);
        if (configuredCap.isPresent() && configuredCap.get().compareTo(first) < 0) {
            keys.reject("max-retry-delay", "is below the retry-delay of " + Text.of(first) + "; raise it");
        }
        Duration cap = Collections.max(List.of(first, configuredCap.orElse(Duration.ofSeconds(30))));
        List<Duration> delays = new ArrayList<>(List.of(first));
        Duration delay = first;
        int retries = maxAttempts() - 1;
        while (delays.size() < retries && delay.compareTo(cap) < 0) {
            delay = Collections.min(List.of(delay.plus(delay), cap));
            delays.add(delay);
        }
        return delays;
    }

    /** Only a group's events can have an inbox, and only those that a broker keeps a breaker. */
    QueuePlan.Policy policy(int defaultConcurrency, boolean mayHaveInbox, boolean mayHaveBreaker) {
        TransportPlan inbox = transports.database(keys, "inbox");
        int breaker = keys.get("pause-after-failures", Values::count).orElse(0);
        if (mayHaveBreaker && breaker >= maxAttempts()) {
            keys.reject(
                    "pause-after-failures",
                    "must be below the max-attempts of " + maxAttempts()
                            + ", or an outage would make dead letters first");
        }
        List<String> ignored = keys.get("ignore", Values::list).orElse(List.of());
        ignored.stream()
                .filter(pattern -> !pattern.equals("*"))
                .flatMap(pattern -> Names.checkPattern(pattern).stream())
                .findFirst()
                .ifPresent(problem -> keys.reject("ignore", "must list exact patterns, or * alone: " + problem));
        return new QueuePlan.Policy(
                keys.get("autostart", Values::flag).orElse(true),
                keys.get("default-version", Values::count).orElse(1),
                keys.get("concurrency", Values::count).orElse(defaultConcurrency),
                keys.get("batch-size", Values::count).orElse(100),
                keys.get("handler-timeout", Values::duration).orElse(Duration.ofMinutes(15)),
                keys.get("max-message-size", Values::size).orElse(16L << 20),
                mayHaveInbox ? inbox : null,
                mayHaveInbox && keys.get("inbox", Values::text).isPresent(),
                keys.get("inbox-retention", Values::duration).orElse(Duration.ofDays(7)),
                keys.get("rollout-window", Values::durationOrZero).orElse(Duration.ofMinutes(10)),
                ForeignMessages.read(keys, names, own -> settings.inheriting(PREFIX, own)),
                Stream.concat(ignored.stream(), ignoredAnyway.stream()).collect(Collectors.toUnmodifiableSet()),
                mayHaveBreaker ? breaker : 0);
    }

    private int maxAttempts() {
        return keys.get("max-attempts", Values::countOrUnlimited).orElse(5);
    }
}
