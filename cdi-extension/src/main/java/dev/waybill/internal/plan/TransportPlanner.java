package dev.waybill.internal.plan;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Spelling;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.contract.Names;
import dev.waybill.spi.TransportFactory;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Picks a factory for each configured transport, and lets it read its keys. */
final class TransportPlanner {
    private static final String PREFIX = "waybill.transport";
    private static final String MEMORY = "memory";
    private static final List<String> COMMON_KEYS =
            List.of("url", "type", "connect-timeout", "username", "password", "required", "readiness");

    /** Waybill's own transports, so that a missing jar can be named. */
    private record Artifact(String name, List<String> types, List<String> urlPrefixes) {}

    private static final List<Artifact> ARTIFACTS = List.of(
            new Artifact("waybill-rabbitmq", List.of("rabbitmq"), List.of("amqp://", "amqps://")),
            new Artifact("waybill-nats", List.of("nats-jetstream", "nats-core"), List.of("nats://", "tls://")),
            new Artifact("waybill-redis", List.of("redis-streams", "redis-pubsub"), List.of("redis://", "rediss://")),
            new Artifact("waybill-postgres", List.of("postgres"), List.of("jdbc:postgresql:")));

    private final Settings settings;
    private final List<TransportFactory> factories;
    private final ThreadFactory threads;
    private final NamedBeans namedBeans;
    private final Set<String> declared = new LinkedHashSet<>();
    private final Map<String, TransportPlan> plans = new LinkedHashMap<>();
    private final Set<String> lenientPrefixes = new HashSet<>();

    TransportPlanner(
            Settings settings, List<TransportFactory> factories, ThreadFactory threads, NamedBeans namedBeans) {
        this.namedBeans = namedBeans;
        this.settings = settings;
        this.factories = factories;
        this.threads = threads;
        plan(null);
        for (String name : settings.root().get("transports", Values::list).orElse(List.of())) {
            Optional<String> wrong = name.equals(TransportPlan.DEFAULT)
                    ? Optional.of("'default' is the unnamed transport; leave it out")
                    : Names.checkWord(name);
            wrong.ifPresentOrElse(
                    problem -> settings.root().reject("transports", "is wrong: " + problem), () -> plan(name));
        }
    }

    List<TransportPlan> plans() {
        return List.copyOf(plans.values());
    }

    /** The transport that a queue's or client's keys name. Null if there is none, which is reported if one is needed. */
    @Nullable
    TransportPlan chosenBy(Section keys, boolean needed) {
        String name = keys.get("transport", Values::text).orElse(TransportPlan.DEFAULT);
        if (!declared.contains(name) && !name.equals(TransportPlan.DEFAULT)) {
            keys.reject("transport", "names no transport; list it in waybill.transports, or use one of " + declared);
        } else if (!declared.contains(name) && needed) {
            settings.reject(
                    PREFIX + ".url", "is missing; set it to a broker's URL, such as amqp://localhost, or to memory:");
        }
        return plans.get(name);
    }

    /** The database that an {@code outbox} or {@code inbox} key names. On {@code memory} there is none, so a test needs no other change. */
    @Nullable
    TransportPlan database(Section keys, String key) {
        String name = keys.get(key, Values::text).orElse(null);
        TransportPlan plan = name == null ? null : plans.get(name);
        if (name != null && !declared.contains(name)) {
            keys.reject(key, "names no transport; list it in waybill.transports, or use one of " + declared);
        } else if (plan != null && !plan.database() && !plan.type().equals(MEMORY)) {
            keys.reject(key, "names the " + plan + ", which is no database; name a postgres transport");
        }
        return plan != null && plan.database() ? plan : null;
    }

    /**
     * Whether to ignore a key that may belong to the broker which this transport stands in for. A near miss of a known
     * key is still reported.
     */
    boolean ignores(String key) {
        int dot = key.lastIndexOf('.');
        return dot > 0
                && lenientPrefixes.contains(key.substring(0, dot))
                && COMMON_KEYS.stream()
                        .allMatch(common ->
                                Spelling.distance(common, key.substring(dot + 1).toLowerCase(Locale.ROOT)) > 2);
    }

    private void plan(@Nullable String configuredName) {
        String name = requireNonNullElse(configuredName, TransportPlan.DEFAULT);
        Section keys = settings.own(PREFIX, configuredName);
        ConfiguredTransport configured = new ConfiguredTransport(name, keys, threads, namedBeans);
        Optional<String> type = keys.get("type", value -> Values.text(value).toLowerCase(Locale.ROOT));
        boolean required = keys.get("required", Values::flag).orElse(true);
        boolean readiness = keys.get("readiness", Values::flag).orElse(true);
        String url = configured.url().toLowerCase(Locale.ROOT);
        if (url.isEmpty() && keys.isSet("datasource")) {
            url = "jdbc:postgresql:";
        }
        if (url.isEmpty() && type.isEmpty() && configuredName == null) {
            return;
        }
        declared.add(name);
        TransportFactory factory = select(keys, url, url.startsWith(MEMORY + ":") ? MEMORY : type.orElse(null));
        if (factory == null || factory.type().equals(MEMORY)) {
            lenientPrefixes.add(configuredName == null ? PREFIX : PREFIX + "." + name);
        }
        if (factory != null) {
            plans.put(
                    name,
                    new TransportPlan(
                            name,
                            factory.type(),
                            factory.capabilities(),
                            Set.copyOf(factory.features()),
                            factory.requiresPrefetch(),
                            factory.isDatabase(),
                            // So that a test overrides only the URL.
                            factory.hasExchanges() || factory.type().equals(MEMORY),
                            factory.cloudEventsBinding(),
                            factory.configure(configured),
                            configured.connectTimeout(),
                            required,
                            readiness));
            if (!factory.type().equals(MEMORY)) {
                configured.findProvider();
            }
        }
    }

    private @Nullable TransportFactory select(Section keys, String url, @Nullable String type) {
        if (url.isEmpty()) {
            keys.reject("url", "is missing; set it to the broker's URL");
            return null;
        }
        for (TransportFactory factory : factories) {
            if (type == null
                    ? factory.urlPrefixes().stream().anyMatch(url::startsWith)
                    : factory.type().equals(type)) {
                return factory;
            }
        }
        String key = type == null ? "url" : "type";
        for (Artifact artifact : ARTIFACTS) {
            if (type == null
                    ? artifact.urlPrefixes().stream().anyMatch(url::startsWith)
                    : artifact.types().contains(type)) {
                keys.reject(key, "needs a transport that is not on the class path; add dev.waybill:" + artifact.name());
                return null;
            }
        }
        List<String> choices = factories.stream()
                .flatMap(factory -> type == null ? factory.urlPrefixes().stream() : Stream.of(factory.type()))
                .distinct()
                .toList();
        keys.reject(key, "selects no transport; " + (type == null ? "start it with" : "use") + " one of " + choices);
        return null;
    }
}
