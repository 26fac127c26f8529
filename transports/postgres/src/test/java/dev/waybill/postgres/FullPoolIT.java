package dev.waybill.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.waybill.DeadLetters;
import dev.waybill.MessageContext;
import dev.waybill.postgres.Bank.Transfers;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.PostgresServer;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Named;
import java.sql.Connection;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Handlers hold every pooled connection, and then need Waybill to use the database. */
class FullPoolIT extends BankTests {
    private static final int POOL = 10;
    private static final int HANDLERS = POOL - 1;

    private final CountDownLatch holding = new CountDownLatch(HANDLERS);
    private final CountDownLatch served = new CountDownLatch(HANDLERS);
    private final Queue<Integer> attempts = new ConcurrentLinkedQueue<>();

    record Given(DataSource dataSource) {}

    @Dependent
    static class Pools {
        @Produces
        @Named("given")
        DataSource given(Given given) {
            return given.dataSource();
        }
    }

    @ParameterizedTest
    @CsvSource({"url, false", "url, true", "datasource, false", "datasource, true", "jta, false", "jta, true"})
    void inboxHandlersPublishAndReadDeadLetters(String pool, boolean outbox) {
        String url = freshSchema();
        try (HikariDataSource plain = hikari(url, POOL)) {
            Application.Builder builder = switch (pool) {
                case "url" -> on(url);
                case "datasource" -> over(plain);
                default ->
                    over(new BoundedDataSource(url, POOL))
                            .beans(JtaDataSource.class)
                            .instance(PostgresServer.class, database.server);
            };
            if (outbox) {
                builder.config("waybill.client.transfers.applied.outbox", "db");
            }
            Application application = start(builder.config("waybill.queue.transfers.made.inbox", "db"));
            desk.work = message -> whileAllHold(message, () -> {
                application.get(Transfers.class).applied(message.payload());
                assertThat(application.get(DeadLetters.class).count(Bank.PATTERN))
                        .isZero();
            });

            assertEachIsAppliedAtItsFirstAttempt(application);
        }
    }

    @Test
    void handlersThatHoldConnectionsOfTheirOwnWriteToAnOutboxThatIsRelayedMeanwhile() {
        try (HikariDataSource pool = hikari(freshSchema(), POOL)) {
            Application application = start(over(pool).config("waybill.client.transfers.applied.outbox", "db"));
            desk.work = message -> {
                try (Connection own = pool.getConnection()) {
                    whileAllHold(message, () -> {
                        application.get(Transfers.class).applied(message.payload());
                        await().atMost(Duration.ofMinutes(1)).until(() -> applied() >= HANDLERS);
                    });
                }
            };

            assertEachIsAppliedAtItsFirstAttempt(application);
        }
    }

    @Test
    void aDataSourceOfOneConnectionFailsTheDeployment() {
        try (HikariDataSource pool = hikari(freshSchema(), 1)) {
            pool.setConnectionTimeout(2000);

            assertThatThrownBy(over(pool).config("waybill.transport.db.connect-timeout", "1ms")::start)
                    .hasStackTraceContaining("raise its pool's size");
        }
    }

    private void whileAllHold(MessageContext<?> message, Runnable work) throws InterruptedException {
        attempts.add(message.attempt());
        holding.countDown();
        holding.await();
        work.run();
        served.countDown();
        served.await();
    }

    private void assertEachIsAppliedAtItsFirstAttempt(Application application) {
        int events = 3 * HANDLERS;
        try (application) {
            database.execute("insert into " + name + ".waybill_binding values ('transfers.applied', 'audit')");
            IntStream.range(0, events).forEach(application.get(Transfers.class)::made);

            await().atMost(Duration.ofMinutes(1)).until(() -> applied() == events && rows("queue <> 'audit'") == 0);
        }
        assertThat(attempts).hasSize(events).containsOnly(1);
    }

    private long applied() {
        return rows("queue = 'audit'");
    }

    /** A row with a negative id is the lock of the outbox, and no message. */
    private long rows(String condition) {
        return database.numbers("select count(*) from " + name + ".waybill_message where id > 0 and " + condition)
                .get(0);
    }

    private Application.Builder over(DataSource pool) {
        return on("").beans(Pools.class)
                .instance(Given.class, new Given(pool))
                .config("waybill.transport.db.datasource", "given");
    }

    @Override
    Application.Builder on(String url) {
        return super.on(url).config("waybill.queue.transfers.made.concurrency", HANDLERS);
    }

    private static HikariDataSource hikari(String url, int size) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(size);
        return pool;
    }
}
