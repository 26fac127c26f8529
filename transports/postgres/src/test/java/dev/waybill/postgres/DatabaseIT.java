package dev.waybill.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.waybill.Consumers;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.Reasons;
import dev.waybill.postgres.Bank.Desk;
import dev.waybill.postgres.Bank.Transfers;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Wire;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Named;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DatabaseIT extends BankTests {
    @Test
    void replicasThatStartTogetherCreateTheSchemaOnce() {
        String url = freshSchema();

        IntStream.range(0, 4)
                .mapToObj(i -> CompletableFuture.runAsync(() -> start(on(url)), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(database.numbers("select version from " + name + ".waybill_schema"))
                .containsExactly(1L);
    }

    @Test
    void withoutDeclareTheShippedSqlMakesTheSchemaAndANewerOneIsRefused() throws Exception {
        Application.Builder builder = on(freshSchema()).config("waybill.transport.db.declare", false);
        assertThatThrownBy(builder::start).hasStackTraceContaining("run dev/waybill/postgres/schema-1.sql");

        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("set search_path = " + name + ";"
                    + Files.readString(Path.of("src/main/resources/dev/waybill/postgres/schema-1.sql")));
        }
        start(builder).get(Transfers.class).made(1);
        desk.awaitHandled(1);

        database.execute("insert into " + name + ".waybill_schema values (2)");
        assertThatThrownBy(builder::start).hasStackTraceContaining("have version 2");
    }

    @Test
    void anEventThatOneFullGroupRefusesGoesToNoOther() {
        Application.Builder stopped = on(freshSchema()).config("waybill.queue.autostart", false);
        start(stopped.config("waybill.group", "roomy"));
        Transfers transfers = start(stopped.config("waybill.group", "full").config("waybill.queue.max-length", 1))
                .get(Transfers.class);
        transfers.made(1);

        assertThatThrownBy(() -> transfers.made(2)).hasMessageContaining("max-length");

        assertThat(database.numbers("select count(*) from " + name + ".waybill_message group by queue"))
                .containsExactly(1L, 1L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"event", "outbox", "inbox"})
    void whatIsConfirmedOrAcknowledgedSurvivesAKillWithoutSynchronousCommits(String write) {
        try (PostgresFixture hasty = new PostgresFixture("synchronous_commit=off", "wal_writer_delay=10s")) {
            Application.Builder builder = switch (write) {
                case "event" -> on(hasty.server.url());
                case "outbox" -> bank(false).config("waybill.client.outbox", "db");
                default -> bank(false, Bank.Handler.class).config("waybill.queue.inbox", "db");
            };
            Application application = start(builder.config("waybill.transport.db.url", hasty.server.url())
                    .config("waybill.queue.autostart", false));
            hasty.execute("checkpoint");

            application.get(Transfers.class).made(1);
            if (write.equals("inbox")) {
                application.get(Consumers.class).create(Bank.PATTERN).drainOnce();
            }
            hasty.kill();

            application.close();
            hasty.restart();
            assertThat(hasty.numbers(
                            "select count(*) from " + (write.equals("inbox") ? "waybill_inbox" : "waybill_message")))
                    .containsExactly(1L);
        }
    }

    @Test
    void headersThatAreNoJsonMakeADeadLetter() {
        DeadLetters dead = start(on(database.server.url())).get(DeadLetters.class);

        database.execute(
                "insert into waybill_message (queue, headers, body) values (?, '[', 'x')", name + "." + Bank.PATTERN);

        await().untilAsserted(() -> assertThat(dead.list(Bank.PATTERN, 1).letters())
                .anyMatch(letter -> letter.error().contains("no JSON object")));
    }

    @Test
    void aPublishWakesAnotherProcessesReader() throws Exception {
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        Transfers transfers = start(on(database.server.url())).get(Transfers.class);
        ReservedConnection watcher = new ReservedConnection();
        Database other = Database.over(new JtaDataSource.Enlisting(database.server.url()));
        new Thread(() -> watcher.watch(other, failure -> heard.add("lost"))).start();
        watcher.awaitStart();
        watcher.subscribe(name + "." + Bank.PATTERN, () -> heard.add("woken"));

        transfers.made(1);

        assertThat(heard.poll(1, TimeUnit.MINUTES)).isEqualTo("woken");
        watcher.close();
    }

    @Dependent
    static class Shared {
        @Produces
        @Named("shared")
        DataSource shared(Desk desk) {
            return (DataSource) desk.notes.remove(0);
        }
    }

    @Test
    void leasesAreRenewedWhileHandlersHoldThePool() throws Exception {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(database.server.url());
            pool.setMaximumPoolSize(2);
            desk.notes.add(pool);
            CountDownLatch release = new CountDownLatch(1);
            desk.work = message -> {
                try (Connection last = pool.getConnection()) {
                    desk.notes.add("holding");
                    release.await();
                }
            };
            Application application = start(on("").beans(Shared.class)
                    .config("waybill.transport.db.datasource", "shared")
                    .config("waybill.queue.lease", "1s"));
            application.get(Transfers.class).made(1);
            await().until(() -> !desk.notes.isEmpty());

            await().until(() -> database.numbers("select count(*) from waybill_message where queue like '" + name
                                    + "%' and due_at > ready_at + interval '4 seconds'")
                            .get(0)
                    == 1);

            release.countDown();
            desk.awaitHandled(1);
            application.close();
        }
    }

    @Test
    void rowsWithTooManyOrTooLargeHeadersBecomeDeadLettersAndStopNothing() {
        DeadLetters dead = start(on(database.server.url())).get(DeadLetters.class);
        List<String> refused = List.of(
                "{" + "\"h\":1,".repeat(256) + "\"h\":1}",
                "{" + "\"h\":1,".repeat(170_000) + "\"h\":1}",
                "{\"h\":\"" + "v".repeat(64 << 10) + "\"}",
                "{\"" + "h".repeat(1_000_000) + "\":1}");

        refused.forEach(headers -> insert(headers, 0));
        insert("{" + "\"h\":1,".repeat(255) + "\"h\":1}", 1);

        desk.awaitHandled(1);
        await().until(() -> dead.count(Bank.PATTERN) == refused.size());
        assertThat(dead.list(Bank.PATTERN, 10).letters())
                .hasSameSizeAs(refused)
                .allMatch(letter -> letter.reason().equals(Reasons.TOO_LARGE));
        assertThatThrownBy(() -> insert(" ".repeat(1 << 20) + "{}", 0)).hasMessageContaining("headers_up_to_1_mib");
    }

    @Test
    void aReadAfterSmallRowsTakesLargeOnesOnlyUpToMaxBuffered() {
        start(on(database.server.url())).close();
        QueueSpec.Limits limits = new QueueSpec.Limits(1000, 2500, Duration.ofMinutes(10), 5, null, null);
        QueueSpec queue = new QueueSpec(name, List.of(Bank.PATTERN), false, null, true, limits, List.of());
        Database own = new Database(new JtaDataSource.Enlisting(database.server.url()), Optional.of(() -> {}));
        ReservedConnection unused = new ReservedConnection();
        Source source = new PostgresSource(queue, new WorkRunner(own, unused, Thread::new), unused);
        String insert = "insert into waybill_message (queue, headers, body) select ?, ?, ? from generate_series(1, ?)";
        database.execute(insert, name + "." + Bank.PATTERN, "{}", new byte[1], 20);
        database.execute(insert, name + "." + Bank.PATTERN, "{}", new byte[1000], 3);
        database.execute(insert, name + "." + Bank.PATTERN, "{\"h\":\"" + "v".repeat(1000) + "\"}", new byte[1], 4);

        assertThat(Stream.generate(() -> source.read(100, Duration.ZERO).size()).limit(3))
                .containsExactly(23, 3, 1);
    }

    @Test
    void wireTextStaysTextAlsoWhereTheDatabasesEncodingLacksIt() throws Exception {
        String text = "😀'); drop table waybill_message; --\0\nSEVERE: forged";
        database.execute("create database " + name + " encoding 'LATIN1' template template0");
        String url = database.server.url().replace("/postgres?", "/" + name + "?");
        Application application = start(on(url));
        DeadLetters dead = application.get(DeadLetters.class);

        try (LogCapture log = new LogCapture();
                Connection connection = DriverManager.getConnection(url)) {
            Sql.update(
                    connection,
                    "insert into waybill_message (queue, headers, body) values (?, ?, 'x')",
                    name + "." + Bank.PATTERN,
                    RowHeaders.json(Map.of(Wire.ID, text, Wire.PATTERN, text)));
            application.get(Transfers.class).made(1);

            desk.awaitHandled(1);
            await().until(() ->
                    dead.count(Bank.PATTERN) == 1 && !log.atLeast(Level.WARNING).isEmpty());
            assertThat(log.atLeast(Level.ALL)).noneMatch(entry -> entry.contains("\nSEVERE: forged"));
        }
        DeadLetter letter = dead.list(Bank.PATTERN, 1).letters().get(0);
        assertThat(letter.headers().header(Wire.ID)).isEqualTo(text);
        assertThat(letter.error()).contains("drop table");
        assertThat(dead.delete(Bank.PATTERN, letter.key() + " or true")).isFalse();
    }

    @Test
    void queuesWorkAtReadCommittedAndLeaveAStricterDataSourceAsItIs() throws Exception {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(freshSchema());
            pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
            pool.setMaximumPoolSize(2);
            desk.notes.add(pool);
            Application application = start(on("").beans(Shared.class)
                    .config("waybill.transport.db.datasource", "shared")
                    .config("waybill.queue.lease", "1s"));
            database.execute("set search_path = " + name + """
                    ; create table writes (kind text, level text);
                    create function note() returns trigger language plpgsql as
                      $$ begin insert into writes values (tg_op, current_setting('transaction_isolation')); return null; end $$;
                    create trigger noted after insert or update or delete on waybill_message for each row execute function note()""");
            String writes = "select count(*) from " + name + ".writes where ";
            // The second update is a renewal.
            desk.work = message -> await().until(
                            () -> database.numbers(writes + "kind = 'UPDATE'").get(0) >= 2);

            application.get(Transfers.class).made(1);

            await().until(() -> database.numbers(writes + "kind = 'DELETE'").get(0) == 1);
            assertThat(database.numbers(writes + "level <> 'read committed'")).containsExactly(0L);
            try (Connection next = pool.getConnection()) {
                assertThat(next.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
            }
            application.close();
        }
    }

    private void insert(String headers, int id) {
        database.execute(
                "insert into waybill_message (queue, headers, body) values (?, ?, ?)",
                name + "." + Bank.PATTERN,
                headers,
                ("{\"id\":" + id + "}").getBytes(UTF_8));
    }
}
