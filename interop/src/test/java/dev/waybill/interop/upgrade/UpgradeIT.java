package dev.waybill.interop.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.broker.PostgresServer;
import dev.waybill.tck.broker.PrivateServer;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.broker.RedisServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the first release stored opens whole in today's, and replicas of both work side by side. */
@Tag("extended")
@ParameterizedClass
@ValueSource(strings = {"rabbitmq", "nats-jetstream", "redis-streams", "postgres"})
class UpgradeIT {
    private PrivateServer broker;
    private String url;

    @Parameter
    String transport;

    private final Map<String, String> settings = new HashMap<>();
    private final List<Replica> replicas = new ArrayList<>();

    @BeforeAll
    static void build() throws IOException {
        Release.buildFirst();
    }

    @BeforeEach
    void startAnEmptyBroker() {
        switch (transport) {
            case "rabbitmq" -> use(RabbitServer.started(), RabbitServer::url);
            case "nats-jetstream" -> use(NatsServer.started(), NatsServer::url);
            case "redis-streams" -> use(RedisServer.started(), RedisServer::url);
            default -> use(PostgresServer.started(), PostgresServer::url);
        }
        settings.putAll(Map.of(
                "transport.url",
                url,
                "group",
                "billing",
                "consume",
                Shop.ORDERS,
                "queue.prefetch",
                "10",
                "client.timeout",
                "60s"));
    }

    private <S extends PrivateServer> void use(S server, Function<S, String> address) {
        broker = server;
        url = address.apply(server);
    }

    @AfterEach
    void stopAll() {
        replicas.forEach(Replica::close);
        broker.close();
    }

    private Replica start(Release release) {
        Replica replica = new Replica(release, settings);
        replicas.add(replica);
        return replica;
    }

    @Test
    void whatTheFirstReleaseStoredOpensWhole() throws SQLException {
        try (PostgresServer database = PostgresServer.started();
                Connection connection = DriverManager.getConnection(database.url());
                Statement sql = connection.createStatement()) {
            settings.putAll(Map.of(
                    "consume",
                    Shop.ORDERS + "," + Shop.PAYMENTS,
                    "queue.autostart",
                    "false",
                    "queue." + Shop.ORDERS + ".retry-delay",
                    "15s",
                    "transports",
                    "db",
                    "transport.db.url",
                    database.url(),
                    "client." + Shop.PAYMENTS + ".outbox",
                    "db",
                    "queue." + Shop.PAYMENTS + ".inbox",
                    "db"));
            Replica first = start(Release.FIRST).run("pay 101");
            sql.execute("create temporary table sent as select queue, headers, body from waybill_message");
            first.run("drain outbox.db").run("drain " + Shop.PAYMENTS).run("pay 102");
            // The outbox repeats the payment that the inbox has seen, as after a crash.
            assertThat(sql.executeUpdate("insert into waybill_message (queue, headers, body) table sent"))
                    .isOne();
            first.run("order 1 3 FAILS_ONCE").run("order 4 6 POISON").run("drain " + Shop.ORDERS);
            first.run("order 7 30 FINE").run("list").stop();
            assertThat(numbers("handled", first)).containsExactly(101);

            settings.put("queue." + Shop.ORDERS + ".autostart", "true");
            Replica today = start(Release.TODAY).run("list").run("mend").run("replay");
            today.run("drain outbox.db").run("drain " + Shop.PAYMENTS);

            assertThat(today.lines("dead")).hasSize(3).isEqualTo(first.lines("dead"));
            assertThat(today.lines("drained")).containsExactly("2", "2");
            awaitHandled(IntStream.concat(IntStream.rangeClosed(1, 30), IntStream.of(102)), today);
            assertThat(first.lines("failed"))
                    .hasSize(6)
                    .allSatisfy(numberAndId -> assertThat(today.lines("handled"))
                            .contains(numberAndId + " attempt " + (number(numberAndId) <= 3 ? 2 : 1)));
            assertThat(today.lines("failed")).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void bothReleasesShareTheQueuesThatEitherMade(Release maker) {
        Release joiner = maker == Release.FIRST ? Release.TODAY : Release.FIRST;
        boolean requests = !transport.equals("postgres");
        settings.put("queue.retry-delay", "200ms");
        Map<Release, Replica> both = new LinkedHashMap<>();
        for (Release release : List.of(maker, joiner)) {
            settings.put(
                    "consume",
                    Shop.ORDERS + (requests ? ",catalog." + release.name().toLowerCase(Locale.ROOT) : ""));
            if (release == Release.FIRST
                    && maker == Release.TODAY
                    && broker instanceof RabbitServer rabbit
                    && rabbit.isAtLeast(4, 3)) {
                // The changelog's step for a rollback: there a new queue has an argument that the first release
                // refuses.
                settings.put("queue." + Shop.ORDERS + ".declare", "false");
            }
            both.put(release, start(release));
        }
        Replica leaving = both.get(maker);
        Replica staying = both.get(joiner);

        leaving.run("order 1 100 FAILS_ONCE").run("order 501 510 POISON");
        staying.run("order 101 200 FAILS_ONCE").run("order 511 520 POISON");
        awaitHandled(IntStream.rangeClosed(1, 200), leaving, staying);
        assertThat(both.values())
                .allSatisfy(replica ->
                        assertThat(replica.lines("handled")).isNotEmpty().allMatch(line -> line.endsWith("attempt 2")));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> numbers("failed", leaving, staying).size() == 220);

        if (requests) {
            // Enough large replies for a caller to be asked for receipts.
            for (int i = 0; i < 15; i++) {
                leaving.run("ask " + joiner + " 900000");
                staying.run("ask " + maker + " 900000");
            }
            assertThat(both.values())
                    .allSatisfy(replica ->
                            assertThat(replica.lines("answered")).hasSize(15).containsOnly("900000"));
        }

        leaving.run("order 201 500 FINE").stop();
        assertThat(staying.run("mend").run("replay").lines("replayed")).containsExactly("20");
        awaitHandled(IntStream.rangeClosed(1, 520), leaving, staying);
    }

    /** Each once, and whole. */
    private static void awaitHandled(IntStream wanted, Replica... by) {
        List<Integer> all = wanted.boxed().toList();
        await().atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(numbers("handled", by)).containsAll(all));
        assertThat(numbers("handled", by)).containsExactlyInAnyOrderElementsOf(all);
        assertThat(by)
                .allSatisfy(
                        replica -> assertThat(replica.lines("handled")).noneMatch(line -> line.contains("damaged")));
    }

    private static List<Integer> numbers(String word, Replica... of) {
        return Stream.of(of)
                .flatMap(replica -> replica.lines(word).stream())
                .map(UpgradeIT::number)
                .toList();
    }

    private static int number(String line) {
        return Integer.parseInt(line.substring(0, line.indexOf(' ')));
    }
}
