package dev.waybill.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.Inbox;
import dev.waybill.Outbox;
import dev.waybill.postgres.Bank.Desk;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.RabbitServer;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Outbox, RabbitMQ and inbox, with each process killed again and again. */
@Tag("extended")
class ExactlyOnceIT {
    private static final int TRANSFERS = 10_000;
    private static final int KILLS_EACH = 3;

    @AutoClose
    final PostgresFixture database = new PostgresFixture();

    @AutoClose
    final RabbitServer broker = RabbitServer.started();

    /** The producer's or the consumer's process. */
    public static void main(String[] arguments) throws Exception {
        Application.Builder builder = Application.of(Bank.Transfers.class)
                .config("waybill.transport.url", arguments[1])
                .config("waybill.transport.connect-timeout", "5m")
                .config("waybill.transports", "db")
                .config("waybill.transport.db.url", arguments[2])
                .config("waybill.group", arguments[0])
                .config("waybill.queue.prefetch", 200)
                .config("waybill.queue.lease", "3s")
                .config("waybill.queue.max-retry-delay", "1s");
        if (arguments[0].equals("producer")) {
            produce(builder.config("waybill.client.outbox", "db").start(), arguments[2]);
        } else {
            Desk desk = new Desk();
            CompletableFuture<Inbox> inbox = new CompletableFuture<>();
            desk.work = message -> Sql.update(
                    inbox.get().connection(),
                    "insert into applied values (?)",
                    message.payload().id());
            inbox.complete(builder.beans(Bank.Handler.class)
                    .instance(Desk.class, desk)
                    .config("waybill.consume", "*")
                    .config("waybill.queue.concurrency", 4)
                    .config("waybill.queue.inbox", "db")
                    .start()
                    .get(Inbox.class));
        }
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }

    /** Makes as many transfers as the test allows so far. Every tenth is first tried and rolled back. */
    private static void produce(Application application, String url) throws Exception {
        try (Connection connection = DriverManager.getConnection(url)) {
            connection.setAutoCommit(false);
            Bank.Transfers transfers = application.get(Bank.Transfers.class);
            for (int id = Sql.numbers(connection, "select max(id) from made")
                                    .get(0)
                                    .intValue()
                            + 1;
                    id <= TRANSFERS;
                    id++) {
                int next = id;
                await().forever()
                        .pollDelay(Duration.ZERO)
                        .pollInSameThread()
                        .until(() -> Sql.numbers(connection, "select last from allowed")
                                        .get(0)
                                >= next);
                try (Outbox.Joined transaction = application.get(Outbox.class).join(connection)) {
                    if (id % 10 == 0) {
                        transfers.made(-id);
                        connection.rollback();
                    }
                    Sql.update(connection, "insert into made values (?) on conflict do nothing", id);
                    transfers.made(id);
                    transaction.commit();
                }
            }
        }
    }

    private ChildProcess start(String role) {
        return ChildProcess.java(
                ExactlyOnceIT.class,
                List.of("-Xmx128m", "-XX:TieredStopAtLevel=1"),
                List.of(role, broker.url(), database.server.url()));
    }

    private void awaitApplied(long count) {
        await().atMost(Duration.ofMinutes(3))
                .until(() -> database.numbers("select count(distinct id) from applied")
                                .get(0)
                        >= count);
    }

    @Test
    void everyCommittedTransferIsAppliedExactlyOnce() {
        database.execute(
                "create table made (id integer primary key); create table applied (id integer); create table allowed as select 0 as last");
        Map<String, ChildProcess> running =
                new HashMap<>(Map.of("producer", start("producer"), "consumer", start("consumer")));
        try {
            int share = TRANSFERS / (3 * KILLS_EACH + 1);
            for (int kill = 0; kill < 3 * KILLS_EACH; kill++) {
                // Each kill comes while its share of the transfers is under way.
                database.execute("update allowed set last = ?", (kill + 1) * share);
                awaitApplied((long) kill * share + share / 5);
                String victim = List.of("producer", "consumer", "broker").get(kill % 3);
                if (victim.equals("broker")) {
                    broker.restart();
                } else {
                    running.get(victim).close();
                    running.put(victim, start(victim));
                }
            }
            database.execute("update allowed set last = ?", TRANSFERS);

            awaitApplied(TRANSFERS);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> database.numbers("select count(*) from waybill_message where id > 0")
                                            .get(0)
                                    == 0
                            && broker.ctl("list_queues", "name", "messages")
                                    .lines()
                                    .skip(1)
                                    .allMatch(queue -> queue.endsWith("\t0")));
        } finally {
            running.values().forEach(ChildProcess::close);
        }
        assertThat(database.numbers("select id from applied order by id"))
                .isEqualTo(database.numbers("select id from made order by id"))
                .hasSize(TRANSFERS);
    }
}
