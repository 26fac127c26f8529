package dev.waybill.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.waybill.DeadLetters;
import dev.waybill.postgres.Bank.Desk;
import dev.waybill.postgres.Bank.Transfers;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Certificates;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.PostgresServer;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Named;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseIT extends BankTests {
    private Application.Builder on(String url) {
        return bank(false, Bank.Handler.class)
                .config("waybill.transport.db.url", url)
                .config("waybill.queue.transport", "db")
                .config("waybill.client.transport", "db");
    }

    private String freshSchema() {
        database.execute("create schema " + name);
        return database.server.url() + "&currentSchema=" + name;
    }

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
    void aRefusedLoginFailsAtOnceWithoutItsPassword() {
        Application.Builder builder = on(database.server.url().replace("user=postgres", "user=nobody&password=hunter2"))
                .config("waybill.transport.db.connect-timeout", "1h");
        StringWriter trace = new StringWriter();

        catchThrowable(builder::start).printStackTrace(new PrintWriter(trace));

        assertThat(trace.toString()).contains("could not open", "nobody").doesNotContain("hunter2");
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
        Watcher watcher = new Watcher();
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
    void tlsVerifiesTheCertificateAndTheHostName(@TempDir Path directory) {
        Certificates certificates = Certificates.createIn(directory);
        try (PostgresServer secure = PostgresServer.startedWithTls(certificates)) {
            BiFunction<String, Path, Application.Builder> connecting =
                    (host, store) -> on(secure.url().replace(Loopback.HOST, host))
                            .config("waybill.transport.db.connect-timeout", "1s")
                            .config("waybill.transport.db.tls.trust-store", store)
                            .config("waybill.transport.db.tls.trust-store-password", Certificates.PASSWORD);

            assertThatThrownBy(connecting.apply(Loopback.HOST, certificates.trustStore())::start)
                    .hasStackTraceContaining("could not be verified");
            assertThatThrownBy(connecting.apply("localhost", certificates.untrustedStore())::start)
                    .hasStackTraceContaining("PKIX");
            Application application = start(connecting.apply("localhost", certificates.trustStore()));
            application.get(Transfers.class).made(1);
            desk.awaitHandled(1);
            application.close();
        }
    }
}
