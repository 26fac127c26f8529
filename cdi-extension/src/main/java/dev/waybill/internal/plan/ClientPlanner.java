package dev.waybill.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.MessageBus;
import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.content.CloudEventWriter;
import dev.waybill.internal.contract.ClientMethod;
import dev.waybill.internal.contract.Contracts;
import dev.waybill.internal.contract.Operation;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads how each pattern that a client has is sent. */
final class ClientPlanner {
    private static final String PREFIX = "waybill.client";
    private static final int MAX_AMQP_NAME_BYTES = 255;

    private final Settings settings;
    private final TransportPlanner transports;
    private final Function<TransportPlan, QueuePlan> outboxes;

    /** {@code outboxes} gives the outbox in a database. */
    ClientPlanner(Settings settings, TransportPlanner transports, Function<TransportPlan, QueuePlan> outboxes) {
        this.settings = settings;
        this.transports = transports;
        this.outboxes = outboxes;
    }

    Map<String, ClientPlan> plan(Contracts contracts) {
        client(settings.inheriting(PREFIX, List.of()), "", null, true, false);
        Map<String, List<Operation>> byPattern = contracts.clients().stream()
                .map(ClientMethod::operation)
                .collect(Collectors.groupingBy(Operation::pattern, TreeMap::new, Collectors.toList()));
        Set<String> delayed = contracts.clients().stream()
                .filter(method -> method.delayIndex() >= 0)
                .map(method -> method.operation().pattern())
                .collect(Collectors.toSet());
        Map<String, ClientPlan> plans = new HashMap<>();
        byPattern.forEach((pattern, operations) -> {
            boolean injected = operations.stream().map(Operation::owner).anyMatch(contracts.injected()::contains);
            Operation first = operations.get(0);
            Section keys = settings.ofPattern(PREFIX, pattern, first.destination());
            ClientPlan plan = client(keys, pattern, first.topic(), first.request(), injected);
            TransportPlan transport = plan.transport();
            if (delayed.contains(pattern)
                    && transport != null
                    && !transport.capabilities().redelivery()) {
                keys.reject(
                        "transport",
                        "leads to " + transport
                                + ", which cannot keep an event until its @Delay ends; use a durable transport");
            }
            plans.put(pattern, plan);
        });
        return Map.copyOf(plans);
    }

    /**
     * With a bus, any pattern may have keys. Null if nothing injects it and it would need an outbox, which is not started on
     * a guess.
     */
    @Nullable
    BusPlan bus(Contracts contracts) {
        boolean injected = contracts.injected().contains(MessageBus.class);
        Section all = settings.inheriting(PREFIX, List.of());
        if (!injected && all.isSet("outbox")) {
            return null;
        }
        Map<String, ClientPlan> named = new HashMap<>();
        if (injected) {
            Map<String, String> names = settings.namesUnder(PREFIX);
            Set<String> clientNames = new HashSet<>();
            for (ClientMethod method : contracts.clients()) {
                clientNames.add(Settings.variable(method.operation().pattern()));
                names.computeIfPresent(
                        Settings.variable(method.operation().destination()),
                        (variable, name) -> method.operation().destination());
            }
            names.keySet().removeAll(clientNames);
            Map<String, String> topics = contracts.topics();
            names.forEach((variable, name) -> {
                String topic = topics.getOrDefault(name, name);
                named.put(
                        variable,
                        client(
                                settings.ofPattern(PREFIX, name, names.getOrDefault(Settings.variable(topic), topic)),
                                name,
                                null,
                                false,
                                true));
            });
        }
        return new BusPlan(Map.copyOf(named), client(all, "", null, false, injected && named.isEmpty()), injected);
    }

    private ClientPlan client(Section keys, String pattern, @Nullable String topic, boolean request, boolean injected) {
        TransportPlan database = transports.database(keys, "outbox");
        if (request && injected && !keys.isSet("timeout")) {
            keys.reject(
                    "timeout",
                    "is missing, and requests have no default; set it, or waybill.client.timeout, e.g. to 5s");
        }
        TransportPlan transport = transports.chosenBy(keys, injected);
        return new ClientPlan(
                pattern,
                topic,
                transport,
                keys.get("timeout", Values::duration).orElse(null),
                keys.get("publish-timeout", Values::duration).orElse(Duration.ofSeconds(30)),
                keys.get("max-in-flight", Values::count).orElse(10_000),
                keys.get("max-buffered", Values::size).orElse(64L << 20),
                keys.get("require-consumer", Values::flag).orElse(true),
                database == null || request ? null : outboxes.apply(database),
                amqpName(keys, "exchange", pattern, transport).orElse(null),
                amqpName(keys, "routing-key", pattern, transport).orElse(null),
                cloudEvents(keys, pattern, request, transport));
    }

    private Optional<String> amqpName(Section keys, String key, String pattern, @Nullable TransportPlan transport) {
        Optional<String> name = keys.get(key, Values::text);
        if (transport != null && !transport.hasExchanges() && isOwn(pattern, key)) {
            keys.reject(key, "is for RabbitMQ, but the pattern goes to the " + transport + "; remove it");
        } else if (name.orElse("").getBytes(UTF_8).length > MAX_AMQP_NAME_BYTES) {
            keys.reject(key, "is too long; use " + MAX_AMQP_NAME_BYTES + " bytes at most");
        }
        return name;
    }

    private @Nullable CloudEventWriter cloudEvents(
            Section keys, String pattern, boolean request, @Nullable TransportPlan transport) {
        CloudEventWriter.Mode mode = keys.get("cloudevents", Values.keyword(CloudEventWriter.Mode.class))
                .orElse(CloudEventWriter.Mode.OFF);
        String source = keys.get("cloudevents-source", Values::uri)
                .orElseGet(
                        () -> "/" + settings.root().get("group", Values::text).orElse("waybill"));
        if (mode == CloudEventWriter.Mode.OFF) {
            return null;
        }
        if (request && isOwn(pattern, "cloudevents")) {
            keys.reject("cloudevents", "is for events, and this pattern is a request; remove it");
        }
        return request || transport == null ? null : new CloudEventWriter(mode, source, transport.cloudEventsBinding());
    }

    /** A key that is set for all patterns is ignored by those that it cannot apply to. */
    private boolean isOwn(String pattern, String key) {
        return !pattern.isEmpty() && settings.own(PREFIX, pattern).isSet(key);
    }
}
