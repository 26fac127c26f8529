package dev.waybill.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.waybill.postgres.Bank.Transfers;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.PgBouncerServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Behind PgBouncer in transaction mode, where a session passes from client to client. */
class PoolerIT extends BankTests {
    private static final int SESSIONS = 4;
    private static final int EVENTS = 40;
    private static final String LEFTOVERS = """
            select 'listens to ' || channel from pg_listening_channels() channel
            union all select 'has prepared ' || statement from pg_prepared_statements
            union all select 'holds a lock' from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()
            union all select 'has set ' || name from pg_settings where source = 'session' and name <> all(?::text[])
              and not (name = 'transaction_isolation' and setting = 'repeatable read')""";
    // PgBouncer sets these itself, for each client.
    private static final String[] TRACKED = {"application_name", "client_encoding", "DateStyle", "TimeZone"};

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everythingWorksAndNothingIsLeftInASession(boolean dataSource) throws SQLException {
        database.execute("create database " + name);
        // Waybill sets both for transactions of its own.
        database.execute("alter database " + name + " set default_transaction_isolation = 'repeatable read'");
        database.execute("alter database " + name + " set synchronous_commit = off");
        try (PgBouncerServer pooler = PgBouncerServer.started(database.server, SESSIONS);
                HikariDataSource pool = new HikariDataSource();
                LogCapture log = new LogCapture()) {
            String url = pooler.url().replace("/postgres?", "/" + name + "?");
            String unprepared = url + "&prepareThreshold=0";
            pool.setJdbcUrl(unprepared);
            Application.Builder builder = dataSource
                    ? on("").beans(FullPoolIT.Pools.class)
                            .instance(FullPoolIT.Given.class, new FullPoolIT.Given(pool))
                            .config("waybill.transport.db.datasource", "given")
                    : on(url);
            Application application = start(builder.config("waybill.queue.transfers.made.inbox", "db")
                    .config("waybill.queue.transfers.made.concurrency", 2)
                    .config("waybill.client.outbox", "db"));

            IntStream.range(0, EVENTS).forEach(application.get(Transfers.class)::made);
            await().atMost(Duration.ofMinutes(1)).until(() -> desk.handled.size() == EVENTS);

            assertThat(leftovers(unprepared)).isEmpty();
            application.close();
            assertThat(leftovers(unprepared)).isEmpty();
            assertThat(desk.handled).hasSize(EVENTS).doesNotHaveDuplicates();
            assertThat(log.atLeast(Level.WARNING)).isEmpty();
        }
    }

    /** Holds a transaction on every session at once, so that none is missed. */
    private static List<String> leftovers(String url) throws SQLException {
        List<String> found = new ArrayList<>();
        List<Connection> clients = new ArrayList<>();
        try {
            while (clients.size() < SESSIONS) {
                Connection client = DriverManager.getConnection(url);
                clients.add(client);
                client.setAutoCommit(false);
                found.addAll(Sql.query(client, LEFTOVERS, row -> row.getString(1), (Object) TRACKED));
            }
        } finally {
            for (Connection client : clients) {
                // PgBouncer would drop a session whose client left it in a transaction.
                client.rollback();
                client.close();
            }
        }
        return found;
    }
}
