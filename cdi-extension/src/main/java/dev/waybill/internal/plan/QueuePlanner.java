package dev.waybill.internal.plan;

import static dev.waybill.internal.plan.QueueSettings.PREFIX;
import static java.util.Objects.requireNonNull;

import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.UnknownKeys;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.contract.Names;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.plan.QueuePlan.Sharing;
import dev.waybill.spi.Feature;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Text;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Groups handlers into queues, and checks that each queue's transport has what it needs. */
final class QueuePlanner {
    private static final Duration LEASE = Duration.ofSeconds(30);
    /** Shorter, since no event leaves an outbox until the lease of its killed owner has ended. */
    private static final Duration OUTBOX_LEASE = Duration.ofSeconds(10);
    /** So many destinations can be sent to at once. */
    private static final int OUTBOX_CONCURRENCY = 4;

    private final Settings settings;
    private final TransportPlanner transports;
    private final boolean observesUndeliverable;
    private final Predicate<Type> keyed;
    private final Set<String> topics;
    private final Section root;
    private final List<String> consume;
    private final String group;

    /** {@code keyed} tells a payload type that has an ordering key. */
    QueuePlanner(
            Settings settings,
            TransportPlanner transports,
            Set<String> topics,
            Predicate<Type> keyed,
            boolean observesUndeliverable) {
        this.settings = settings;
        this.transports = transports;
        this.topics = topics;
        this.keyed = keyed;
        this.observesUndeliverable = observesUndeliverable;
        root = settings.root();
        consume = root.get("consume", Values::list).orElse(List.of());
        group = root.get("group", Values::text).orElse("");
    }

    List<QueuePlan> plan(List<HandlerMethod> handlers) {
        Map<String, List<HandlerMethod>> byDestination = groupBy(handlers, Operation::destination);
        Set<String> handled = new TreeSet<>(byDestination.keySet());
        handlers.forEach(handler -> handled.add(handler.contract().pattern()));
        checkGroupAndConsume(handled);
        // Read, so that the keys for all queues are known.
        queue(keysOf(List.of()), List.of(), false, false);
        Map<List<String>, List<String>> namesByQueue = new LinkedHashMap<>();
        for (String name : byDestination.keySet()) {
            Section keys = settings.inheriting(PREFIX, List.of(name));
            String transport = keys.get("transport", Values::text).orElse(TransportPlan.DEFAULT);
            List<String> queue = keys.get("address", Values::text)
                    .map(address -> List.of(transport, address))
                    .orElse(List.of(name));
            namesByQueue.computeIfAbsent(queue, key -> new ArrayList<>()).add(name);
        }
        List<QueuePlan> queues = new ArrayList<>();
        for (List<String> names : namesByQueue.values()) {
            queues.addAll(queuesOf(
                    keysOf(names),
                    names.stream()
                            .flatMap(name -> requireNonNull(byDestination.get(name)).stream())
                            .toList()));
        }
        return queues;
    }

    /** The queue of this group's outbox in a database. */
    QueuePlan outbox(TransportPlan database) {
        if (group.isEmpty()) {
            root.reject("group", "is missing, and an outbox needs it; set it to the name of this service");
        }
        QueueSettings keys = keysOf(List.of("outbox." + database.name()));
        queue(keys, List.of(), false, false);
        if (keys.isOwn("ordered")) {
            keys.keys().reject("ordered", "has no effect, since an outbox always keeps its order; remove it");
        }
        return internal(
                keys,
                database,
                keys.limits(OUTBOX_LEASE),
                keys.policy(OUTBOX_CONCURRENCY, false, false),
                Sharing.ORDERED);
    }

    /** The broadcast on which the replicas of this group tell each other of pauses and of ordered queues. */
    QueuePlan control(TransportPlan transport) {
        QueueSettings keys = new QueueSettings(
                settings, transports, settings.own(PREFIX, Names.CONTROL + group), List.of(Names.CONTROL + group));
        return internal(keys, transport, keys.limits(LEASE), keys.policy(1, false, false), Sharing.BROADCAST);
    }

    private QueuePlan internal(
            QueueSettings keys,
            TransportPlan transport,
            QueueSpec.Limits limits,
            QueuePlan.Policy policy,
            Sharing sharing) {
        return new QueuePlan(
                new QueueSpec(group, keys.names(), false, null, true, limits, keys.retryDelays()),
                transport,
                true,
                policy,
                List.of(),
                sharing,
                false);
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

    /** The group's queue, the replica's own for broadcasts, and those that a topic's patterns had before. */
    private List<QueuePlan> queuesOf(QueueSettings keys, List<HandlerMethod> handlers) {
        checkShared(keys, handlers);
        boolean active = handlers.stream().anyMatch(this::isActive);
        List<HandlerMethod> durable =
                handlers.stream().filter(handler -> !handler.isBroadcast()).toList();
        List<HandlerMethod> broadcasts =
                handlers.stream().filter(HandlerMethod::isBroadcast).toList();
        // A pattern that only a broadcast handler wants is no stranger to its topic's queue.
        boolean audited = durable.stream()
                .anyMatch(handler -> keys.names().contains(handler.contract().pattern()));
        Set<String> heardOnly =
                audited ? Set.of() : groupBy(broadcasts, Operation::pattern).keySet();
        List<QueuePlan> queues = new ArrayList<>();
        for (List<HandlerMethod> own : List.of(durable, broadcasts)) {
            if (!own.isEmpty()) {
                queues.add(queue(keys.alsoIgnoring(heardOnly), own, active, false));
            }
        }
        checkOwnKeys(keys, queues.get(0));
        groupBy(durable, Operation::pattern).forEach((pattern, own) -> {
            String topic = own.get(0).operation().destination();
            if (!topic.equals(pattern)) {
                Section inherited = settings.ofPattern(PREFIX, pattern, topic);
                QueuePlan former =
                        queue(new QueueSettings(settings, transports, inherited, List.of(pattern)), own, active, true);
                if (active
                        && former.transport() != null
                        && former.activeTransport().capabilities().redelivery()) {
                    queues.add(former);
                }
            }
        });
        return queues;
    }

    private QueuePlan queue(QueueSettings queue, List<HandlerMethod> handlers, boolean active, boolean former) {
        Section keys = queue.keys();
        boolean request =
                handlers.stream().anyMatch(handler -> handler.operation().request());
        boolean ordered = keys.get("ordered", Values::flag)
                .orElseGet(() -> handlers.stream()
                        .map(HandlerMethod::payload)
                        .anyMatch(payload -> payload != null && keyed.test(payload)));
        Sharing sharing = handlers.stream().anyMatch(HandlerMethod::isBroadcast)
                ? Sharing.BROADCAST
                : ordered && !request ? Sharing.ORDERED : Sharing.COMPETING;
        TransportPlan transport = transports.chosenBy(keys, active);
        if (active && transport != null && !former) {
            checkTransport(keys, transport, request, sharing);
        }
        boolean groupEvents = !request && !handlers.isEmpty() && sharing != Sharing.BROADCAST;
        // A topic's address was never that of its patterns.
        Section own = former ? settings.inheriting(PREFIX, queue.names()) : keys;
        QueueSpec spec = new QueueSpec(
                group,
                queue.names(),
                request,
                own.get("address", Values::text).orElse(null),
                keys.get("declare", Values::flag).orElse(true),
                queue.limits(LEASE),
                queue.retryDelays(),
                queue.names().stream().anyMatch(topics::contains));
        QueuePlan.Policy policy = queue.policy(
                request ? 32 : 1,
                groupEvents,
                groupEvents && (transport == null || transport.capabilities().redelivery()));
        return new QueuePlan(spec, transport, active, policy, handlers, sharing, former);
    }

    private QueueSettings keysOf(List<String> names) {
        return new QueueSettings(settings, transports, settings.inheriting(PREFIX, names), names);
    }

    private boolean isActive(HandlerMethod handler) {
        return consume.contains("*")
                || consume.contains(handler.contract().pattern())
                || consume.contains(handler.operation().destination());
    }

    private void checkShared(QueueSettings queue, List<HandlerMethod> handlers) {
        List<String> names = queue.names();
        boolean partlyActive = handlers.stream().map(this::isActive).distinct().count() > 1;
        if (names.size() == 1) {
            if (partlyActive) {
                root.reject(
                        "consume",
                        "lists only some patterns of the topic '" + names.get(0)
                                + "', and one consumer reads them all; list the topic");
            }
            return;
        }
        if (handlers.stream()
                        .map(handler -> handler.operation().request())
                        .distinct()
                        .count()
                > 1) {
            queue.keys().reject("address", "is shared by events and requests " + names + "; give each kind its own");
        }
        if (partlyActive) {
            queue.keys()
                    .reject(
                            "address",
                            "is shared by " + names + ", and one consumer reads it; list all in waybill.consume");
        }
        if (names.stream().anyMatch(topics::contains)) {
            queue.keys()
                    .reject(
                            "address",
                            "is shared by " + names + ", and a topic needs a queue to itself; give each its own");
        }
    }

    private void checkOwnKeys(QueueSettings queue, QueuePlan plan) {
        Section keys = queue.keys();
        if (queue.isOwn("inbox") && plan.isBroadcast()) {
            keys.reject("inbox", "would let only one replica run a @Broadcast handler; remove it");
        } else if (queue.isOwn("inbox") && plan.spec().request() && transports.database(keys, "inbox") != null) {
            keys.reject("inbox", "is for events, since a request never runs twice; remove it");
        }
        if (queue.isOwn("ordered")
                && plan.spec().request()
                && keys.get("ordered", Values::flag).orElse(false)) {
            keys.reject("ordered", "is for events, since a request runs at once; remove it");
        }
        if (queue.isOwn("pause-after-failures")
                && plan.policy().pauseAfterFailures() == 0
                && keys.get("pause-after-failures", Values::count).isPresent()) {
            keys.reject("pause-after-failures", "is for events that a broker keeps for the group; remove it");
        }
        if (queue.isOwn("ignore") && !plan.spec().topic()) {
            keys.reject(
                    "ignore",
                    "is for topics, and no method has the topic '" + plan.spec().pattern() + "'; remove it");
        }
    }

    private void checkTransport(Section keys, TransportPlan transport, boolean request, Sharing sharing) {
        if (transport.requiresPrefetch() && !keys.isSet("prefetch")) {
            keys.reject(
                    "prefetch",
                    "is missing, and " + transport + " needs it; set it, or waybill.queue.prefetch, e.g. to 256");
        }
        if (request && !transport.capabilities().requestResponse()) {
            keys.reject("transport", "leads to " + transport + ", which has no requests; name another transport");
        }
        if (sharing == Sharing.ORDERED && !transport.has(Feature.ORDER)) {
            keys.reject(
                    "transport",
                    "leads to " + transport
                            + ", which keeps no order; use a durable transport, or set the queue's ordered=false");
        }
        if (sharing == Sharing.BROADCAST && !transport.has(Feature.BROADCAST)) {
            keys.reject("transport", "leads to " + transport + ", which has no broadcasts; name another transport");
        }
        if (!request
                && sharing != Sharing.BROADCAST
                && !transport.capabilities().lossless()
                && !observesUndeliverable) {
            keys.reject(
                    "transport",
                    "leads to " + transport + ", which cannot retry or keep a failed event; "
                            + "add an @Observes Undeliverable method, or use a durable transport");
        }
    }

    private static Map<String, List<HandlerMethod>> groupBy(
            List<HandlerMethod> handlers, Function<Operation, String> name) {
        return handlers.stream()
                .collect(Collectors.groupingBy(
                        handler -> name.apply(handler.operation()), TreeMap::new, Collectors.toList()));
    }
}
