package dev.waybill.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.waybill.Consumers;
import dev.waybill.DeadLetters;
import dev.waybill.DeliveryChain;
import dev.waybill.DeliveryMiddleware;
import dev.waybill.DrainSummary;
import dev.waybill.Inbox;
import dev.waybill.postgres.Bank.Transfers;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.PostgresServer;
import dev.waybill.tck.broker.TcpProxy;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.Dependent;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InboxIT extends BankTests {
    private Application application;

    private Application.Builder receiver(boolean jta) {
        desk.work = message -> book(jta, message.payload().id());
        return bank(jta, Bank.Handler.class)
                .config("waybill.queue.transfers.made.inbox", "db")
                .config("waybill.queue.autostart", false);
    }

    private void book(boolean jta, int id) throws SQLException {
        if (jta) {
            bookInJta(id);
        } else {
            book(application.get(Inbox.class).connection(), id);
        }
    }

    private DrainSummary deliver(int transfer, String id) {
        broker.publish(
                Bank.PATTERN,
                id == null ? Map.of() : Map.of("waybill-id", id),
                ("{\"id\":" + transfer + "}").getBytes(UTF_8));
        return drain();
    }

    private DrainSummary drain() {
        return application.get(Consumers.class).create(Bank.PATTERN).drainOnce();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRepeatIsAckedWithoutRunning(boolean jta) {
        application = start(receiver(jta));
        String odd = "nul\0" + "x".repeat(10_000);

        for (String id : List.of("a", "a", odd, odd, "b")) {
            assertThat(deliver(id.length() + id.charAt(0), id)).isEqualTo(new DrainSummary(1, 0, 0, true));
        }

        assertThat(desk.handled).hasSize(3);
        assertThat(ledger()).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theIdTheWritesAndTheOutboxRowsCommitTogetherAndAFailedCommitIsRetried(boolean jta) {
        application = start(receiver(jta)
                .config("waybill.client.transfers.applied.outbox", "db")
                .config("waybill.queue.max-retry-delay", "1s")
                .config("waybill.queue.retry-delay", "1s"));
        desk.work = message -> {
            book(jta, 1);
            application.get(Transfers.class).applied(message.payload());
            if (message.attempt() == 1) {
                // The constraint is deferred, so this fails only at the commit.
                book(jta, 1);
            }
        };

        assertThat(deliver(1, "a").retried()).isEqualTo(1);
        assertThat(ledger()).isEmpty();
        assertThat(outboxRows()).isZero();

        await().until(() -> drain().delivered() == 1);
        assertThat(ledger()).containsExactly(1L);
        assertThat(outboxRows()).isEqualTo(1);
    }

    @Test
    void eachGroupHasItsOwnMemory() {
        application = start(receiver(false));
        Application other = start(receiver(false).config("waybill.group", name + "-other"));
        desk.work = message -> {};

        deliver(1, "a");
        other.get(Consumers.class).create().drainOnce();

        assertThat(desk.handled).containsExactly(1, 1);
    }

    @Test
    void aMessageWithNoIdIsADeadLetterThatSaysWhy() {
        application = start(receiver(false));

        deliver(1, null);

        assertThat(application
                        .get(DeadLetters.class)
                        .list(Bank.PATTERN, 1)
                        .letters()
                        .get(0))
                .matches(letter ->
                        letter.reason().equals("missing-id") && letter.error().contains("inbox"));
        assertThat(desk.handled).isEmpty();
    }

    @Test
    void oldEntriesExpire() {
        application = start(receiver(false).config("waybill.queue.inbox-retention", "1ms"));
        desk.work = message -> {};

        await().atMost(Duration.ofMinutes(1)).until(() -> deliver(1, "a").delivered() == 1 && desk.handled.size() == 2);
    }

    @Test
    void underJtaAnInboxNeedsADataSource() {
        Application.Builder mixed =
                receiver(false).beans(JtaDataSource.class).instance(PostgresServer.class, database.server);

        assertThatThrownBy(mixed::start).hasStackTraceContaining("waybill.transport.db.datasource");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHandlerThatCatchesAnSqlErrorIsRetriedSinceNothingWasStored(boolean jta) {
        application = start(receiver(jta));
        desk.work = message -> {
            book(jta, 1);
            if (message.attempt() == 1) {
                Connection connection = jta
                        ? new JtaDataSource.Enlisting(database.server.url()).getConnection()
                        : application.get(Inbox.class).connection();
                assertThatThrownBy(() -> Sql.numbers(connection, "select 1 / 0"))
                        .isInstanceOf(SQLException.class);
            }
        };

        assertThat(deliver(1, "a").retried()).isEqualTo(1);

        await().until(() -> drain().empty() && ledger().equals(List.of(1L)));
    }

    @Test
    void whatAHandlerLeavesHalfDoneAtItsTimeoutIsNotCommitted() {
        application = start(receiver(false).config("waybill.queue.handler-timeout", "1s"));
        desk.work = message -> {
            book(false, message.attempt());
            if (message.attempt() == 1) {
                assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
            }
        };

        assertThat(deliver(1, "a").retried()).isEqualTo(1);

        await().until(() -> drain().empty() && !ledger().isEmpty());
        assertThat(ledger()).hasSize(1).doesNotContain(1L);
    }

    @Test
    void anOutageOfTheInboxUsesUpNoAttemptsAndMiddlewareCannotSwallowIt() {
        try (TcpProxy proxy = TcpProxy.to(database.server.port())) {
            application = start(receiver(false)
                    .beans(Forgiving.class)
                    .config("waybill.queue.max-attempts", 1)
                    .config(
                            "waybill.transport.db.url",
                            database.server.url().replace(":" + database.server.port(), ":" + proxy.port())));
            proxy.close();
            await().until(() -> !application.isReady());

            assertThat(deliver(1, "a").retried()).isPositive();
            await().until(() -> drain().retried() > 0);
            application.close();
        }

        application = start(receiver(false));
        desk.work = message -> book(false, message.attempt());
        await().until(() -> drain().empty() && !ledger().isEmpty());
        assertThat(ledger()).as("the attempt that it ran on").containsExactly(1L);
    }

    @Test
    void anInboxJoinsATransactionThatMiddlewareHasBegun() {
        application = start(receiver(true).beans(Demarcating.class));

        assertThat(List.of(deliver(1, "a"), deliver(2, "a"))).containsOnly(new DrainSummary(1, 0, 0, true));

        assertThat(ledger()).containsExactly(1L);
    }

    @Test
    void withoutJtaAnOutboxOnAnotherTransportIsRefused() {
        application = start(receiver(false)
                .config("waybill.transports", "db,other")
                .config("waybill.transport.other.url", freshSchema())
                .config("waybill.client.transfers.applied.outbox", "other")
                .config("waybill.queue.max-attempts", 1));
        desk.work = message -> application.get(Transfers.class).applied(message.payload());

        deliver(1, "a");

        assertThat(application
                        .get(DeadLetters.class)
                        .list(Bank.PATTERN, 1)
                        .letters()
                        .get(0)
                        .error())
                .contains("name one transport for both");
    }

    @Dependent
    @Priority(1)
    static class Forgiving implements DeliveryMiddleware {
        @Override
        public void around(DeliveryChain chain) {
            var unused = catchThrowable(chain::proceed);
        }
    }

    @Dependent
    @Priority(1)
    static class Demarcating implements DeliveryMiddleware {
        @Override
        public void around(DeliveryChain chain) throws Exception {
            JtaDataSource.TRANSACTION.begin();
            chain.proceed();
            JtaDataSource.TRANSACTION.commit();
        }
    }
}
