package dev.waybill.docs;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.TransportFactory;
import dev.waybill.spi.TransportSettings;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the manual's tables of keys to what a deployment asks of Config. */
class ConfigurationReferenceTest {
    private static final String TRANSPORT = "waybill.transport.";

    /** A broker's page is named after the package of its factories. */
    private static final Map<String, List<TransportFactory>> BROKERS =
            ServiceLoader.load(TransportFactory.class).stream()
                    .map(ServiceLoader.Provider::get)
                    .collect(groupingBy(
                            factory -> factory.getClass().getPackageName().replace("dev.waybill.", "")));

    private static DryRun run;

    @BeforeAll
    static void deploy() {
        run = DryRun.with(requiredKeys());
    }

    static Set<String> brokers() {
        return BROKERS.keySet();
    }

    @Test
    void theKeysOfTheCoreAndItsAddOnsAreThoseOnTheirPages() {
        Set<String> documented = Stream.of("configuration", "grpc", "asyncapi", "console")
                .flatMap(page -> KeyTables.of(page).keySet().stream())
                .collect(toSet());

        assertThat(readWithoutABroker()).hasSameElementsAs(documented);
    }

    @ParameterizedTest
    @MethodSource("brokers")
    void theFurtherKeysOfABrokerAreThoseOnItsPage(String broker) {
        Set<String> documented = new TreeSet<>(KeyTables.of(broker).keySet());
        documented.removeAll(readWithoutABroker());
        Set<String> read = new TreeSet<>();
        for (TransportFactory factory : BROKERS.get(broker)) {
            String prefix = TRANSPORT + factory.type() + ".";
            run.asked().stream()
                    .filter(key -> key.startsWith(prefix))
                    .forEach(key -> read.add(key.replace(prefix, TRANSPORT)));
        }
        read.removeAll(readWithoutABroker());

        assertThat(read).isNotEmpty().hasSameElementsAs(documented);
    }

    @Test
    void settingTheDocumentedDefaultsOfTheCoreChangesNothing() {
        Map<String, String> spelledOut = new HashMap<>(KeyTables.of("configuration"));
        spelledOut.values().removeIf(String::isEmpty);
        assertThat(spelledOut).isNotEmpty();
        spelledOut.putAll(requiredKeys());

        assertThat(DryRun.with(spelledOut).plan())
                .usingRecursiveComparison()
                .ignoringFieldsMatchingRegexes(".*connector", ".*handlers")
                .isEqualTo(run.plan());
    }

    @ParameterizedTest
    @MethodSource("brokers")
    void theNumbersAndFlagsOfABrokerDefaultAsDocumented(String broker) {
        Map<String, String> fallbacks = new HashMap<>();
        InvocationHandler unset = (proxy, method, arguments) -> switch (method.getName()) {
            case "count", "flag" -> {
                fallbacks.put(TRANSPORT + arguments[0], arguments[1].toString());
                yield arguments[1];
            }
            case "name" -> "default";
            case "url" -> url(broker);
            case "connectTimeout" -> Duration.ofSeconds(30);
            case "hasTlsStores", "hasCredentialsProvider" -> false;
            case "threads" -> Executors.defaultThreadFactory();
            default -> method.getReturnType() == Optional.class ? Optional.empty() : null;
        };
        TransportSettings settings = (TransportSettings)
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {TransportSettings.class}, unset);

        BROKERS.get(broker).forEach(factory -> factory.configure(settings));

        assertThat(fallbacks).isNotEmpty();
        assertThat(KeyTables.of(broker)).containsAllEntriesOf(fallbacks);
    }

    private static Set<String> readWithoutABroker() {
        return run.asked().stream()
                .filter(key -> types().noneMatch(type -> key.startsWith(TRANSPORT + type + ".")))
                .map(key -> key.replaceFirst("\\.(" + DryRun.NAMES + ")\\.", "."))
                .collect(toSet());
    }

    /** The default transport is in memory, and each other is named after its type. */
    private static Map<String, String> requiredKeys() {
        Map<String, String> keys = new HashMap<>(Map.of(
                "waybill.transport.url", "memory:",
                "waybill.group", "billing",
                "waybill.consume", "*",
                "waybill.client.timeout", "5s",
                "waybill.grpc.server.port", "0",
                "waybill.grpc.server.plaintext", "true",
                "waybill.grpc.client.prices.target", "localhost:9090",
                "waybill.grpc.client.prices.deadline", "5s",
                "waybill.grpc.client.prices.plaintext", "true"));
        // Enough attempts for the delays to reach their cap, which the plan shows in no other way.
        keys.put("waybill.queue.orders.created.max-attempts", "20");
        keys.put("waybill.transports", types().collect(joining(",")));
        BROKERS.forEach((broker, factories) -> factories.forEach(factory -> {
            keys.put(TRANSPORT + factory.type() + ".url", url(broker));
            keys.put(TRANSPORT + factory.type() + ".type", factory.type());
        }));
        return keys;
    }

    private static Stream<String> types() {
        return BROKERS.values().stream().flatMap(List::stream).map(TransportFactory::type);
    }

    private static String url(String broker) {
        return BROKERS.get(broker).stream()
                        .flatMap(factory -> factory.urlPrefixes().stream())
                        .findFirst()
                        .orElseThrow()
                + "localhost";
    }
}
