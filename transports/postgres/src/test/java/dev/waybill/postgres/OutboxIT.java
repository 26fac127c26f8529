package dev.waybill.postgres;

import static dev.waybill.postgres.JtaDataSource.TRANSACTION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.waybill.Consumers;
import dev.waybill.DeadLetters;
import dev.waybill.DrainSummary;
import dev.waybill.EventPattern;
import dev.waybill.EventsEnqueued;
import dev.waybill.Headers;
import dev.waybill.MessageClient;
import dev.waybill.Outbox;
import dev.waybill.postgres.Bank.Transfers;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.PostgresServer;
import dev.waybill.tck.broker.RabbitServer;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Named;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

class OutboxIT extends BankTests {
    private Application.Builder sender(boolean jta, Class<?>... beans) {
        return bank(jta, beans).config("waybill.client.outbox", "db");
    }

    @Test
    void anEventCommitsOrRollsBackWithItsJtaTransaction() throws Exception {
        Transfers transfers =
                start(sender(true, Bank.Handler.class, Bank.Nudged.class)).get(Transfers.class);
        TRANSACTION.begin();
        transfers.made(1);
        TRANSACTION.rollback();

        TRANSACTION.begin();
        bookInJta(2);
        transfers.made(2);
        assertThat(outboxRows()).isZero();
        assertThat(desk.notes).isEmpty();
        TRANSACTION.commit();

        desk.awaitHandled(2);
        await().untilAsserted(() -> assertThat(
                        desk.notes.stream().flatMap(note -> ((EventsEnqueued) note).patterns().stream()))
                .containsExactlyInAnyOrder(Bank.PATTERN, "outbox.db"));
        await().until(() -> outboxRows() == 0);
    }

    @Test
    void aTransactionThatCannotBeJoinedRefusesTheEvent() throws Exception {
        Transfers transfers = start(sender(false, JtaDataSource.class).instance(PostgresServer.class, database.server))
                .get(Transfers.class);
        TRANSACTION.begin();
        try {
            assertThatThrownBy(() -> transfers.made(1)).hasMessageContaining("give its transport a JTA datasource");
        } finally {
            TRANSACTION.rollback();
        }
        assertThat(outboxRows()).isZero();
    }

    @Test
    void aPoolThatIsNotEnlistedRefusesTheEventThoughItDoesNotAutoCommit() throws Exception {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(database.server.url());
            pool.setAutoCommit(false);
            Application application = start(sender(true)
                    .beans(PlainPool.class)
                    .instance(HikariDataSource.class, pool)
                    .config("waybill.transport.db.datasource", "plain"));

            TRANSACTION.begin();
            try {
                assertThatThrownBy(() -> application.get(Transfers.class).made(1))
                        .hasMessageContaining("a plain pool");
            } finally {
                TRANSACTION.rollback();
                application.close();
            }
        }
    }

    @Dependent
    static class PlainPool {
        @Produces
        @Named("plain")
        DataSource pool(HikariDataSource pool) {
            return pool;
        }
    }

    @Test
    void anEventOutlivesItsProcessAndKeepsItsIdAndHeaders() {
        Application crashed = start(sender(false).config("waybill.queue.autostart", false));
        crashed.get(Transfers.class).made(new Bank.Transfer(1), Headers.of("tenant", "nul\0 é"));
        crashed.close();
        List<Long> stored = database.numbers("select count(*) from waybill_message where headers like '%tenant%'");
        desk.work = message -> desk.notes.addAll(List.of(message.id(), message.header("tenant")));
        Application next = start(sender(false, Bank.Handler.class).config("waybill.queue.outbox.db.autostart", false));
        database.execute(
                "create table copied as select headers from waybill_message where queue = '" + name + ".outbox.db'");

        assertThat(next.get(Consumers.class).create("outbox.db").drainOnce())
                .isEqualTo(new DrainSummary(1, 0, 0, true));

        desk.awaitHandled(1);
        assertThat(stored).containsExactly(1L);
        assertThat(desk.notes.get(1)).isEqualTo("nul\0 é");
        assertThat(database.numbers("select count(*) from copied where headers like '%" + desk.notes.get(0) + "%'"))
                .containsExactly(1L);
    }

    @Test
    void aRowThatCommitsAfterALaterOneStillArrives() throws Exception {
        Application application = start(sender(false, Bank.Handler.class));
        Outbox outbox = application.get(Outbox.class);
        Transfers transfers = application.get(Transfers.class);
        try (Connection slow = database.connect()) {
            assertThatThrownBy(() -> outbox.join(slow)).hasMessageContaining("setAutoCommit(false)");
            slow.setAutoCommit(false);
            try (Outbox.Joined rolledBack = outbox.join(slow)) {
                transfers.made(0);
                slow.rollback();
            }
            try (Outbox.Joined first = outbox.join(slow)) {
                transfers.made(1);
                CompletableFuture.runAsync(() -> transfers.made(2), task -> new Thread(task).start())
                        .join();
                desk.awaitHandled(2);

                first.commit();
            }
        }
        desk.awaitHandled(2, 1);
    }

    @Test
    void theRelayOutlastsAnOutageAndAMissingConsumerBeyondMaxAttempts() {
        Application application = start(sender(false).config("waybill.queue.max-attempts", 1));
        Runnable triedOften = () -> await().during(Duration.ofMillis(1500)).until(() -> outboxRows() == 1);
        broker.setReachable(false);

        application.get(Transfers.class).made(1);
        triedOften.run();
        broker.setReachable(true);
        triedOften.run();
        start(bank(false, Bank.Handler.class));
        desk.awaitHandled(1);
        assertThat(application.get(DeadLetters.class).count("outbox.db")).isZero();
    }

    @Test
    void onlyWhatTheBrokerRefusesForGoodBecomesADeadLetter() {
        try (RabbitServer rabbit = RabbitServer.started("max_message_size = 100000")) {
            Application application = start(Application.of(Blobs.class)
                    .config("waybill.transport.url", rabbit.url())
                    .config("waybill.transports", "db")
                    .config("waybill.transport.db.url", database.server.url())
                    .config("waybill.group", name)
                    .config("waybill.client.outbox", "db")
                    .config("waybill.client.require-consumer", false));

            application.get(Blobs.class).send(new byte[200_000]);
            application.get(Blobs.class).send(new byte[1]);

            await().until(() -> outboxRows() == 0);
            assertThat(application.get(DeadLetters.class).list("outbox.db", 10).letters())
                    .singleElement()
                    .matches(letter -> letter.reason().equals("refused") && letter.bytes().length == 200_000);
            application.close();
        }
    }

    @MessageClient
    interface Blobs {
        @EventPattern(value = "blobs", content = "binary")
        void send(byte[] blob);
    }
}
