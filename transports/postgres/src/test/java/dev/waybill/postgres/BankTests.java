package dev.waybill.postgres;

import dev.waybill.internal.memory.MemoryBroker;
import dev.waybill.postgres.Bank.Desk;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** One database for a class, and for each test new groups and an in-memory broker of its own. */
abstract class BankTests {
    @AutoClose
    static PostgresFixture database;

    final String name = "t" + UUID.randomUUID().toString().substring(0, 8);
    final MemoryBroker broker = MemoryBroker.named(name);
    final Desk desk = new Desk();
    private final List<Application> applications = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void startDatabase() {
        database = new PostgresFixture();
    }

    @BeforeEach
    void createLedger() {
        database.execute(
                "drop table if exists ledger; create table ledger (id integer unique deferrable initially deferred)");
    }

    @AfterEach
    void stopApplications() {
        applications.forEach(Application::close);
    }

    /** On the in-memory broker, with the database as the transport {@code db}. */
    Application.Builder bank(boolean jta, Class<?>... beans) {
        Application.Builder builder = Application.of(beans)
                .beans(Bank.Transfers.class)
                .instance(Desk.class, desk)
                .config("waybill.transport.url", "memory:" + name)
                .config("waybill.transports", "db")
                .config("waybill.group", name)
                .config("waybill.consume", List.of(beans).contains(Bank.Handler.class) ? "*" : "")
                .config("waybill.queue.retry-delay", "50ms")
                .config("waybill.queue.max-retry-delay", "50ms");
        return jta
                ? builder.beans(JtaDataSource.class)
                        .instance(PostgresServer.class, database.server)
                        .config("waybill.transport.db.datasource", "bank")
                : builder.config("waybill.transport.db.url", database.server.url());
    }

    /** With the database as the transport of all events. */
    Application.Builder on(String url) {
        return bank(false, Bank.Handler.class)
                .config("waybill.transport.db.url", url)
                .config("waybill.queue.transport", "db")
                .config("waybill.client.transport", "db");
    }

    String freshSchema() {
        database.execute("create schema " + name);
        return database.server.url() + "&currentSchema=" + name;
    }

    Application start(Application.Builder builder) {
        Application application = builder.start();
        applications.add(application);
        return application;
    }

    static void book(Connection connection, int id) throws SQLException {
        Sql.update(connection, "insert into ledger values (?)", id);
    }

    static void bookInJta(int id) throws SQLException {
        book(new JtaDataSource.Enlisting(database.server.url()).getConnection(), id);
    }

    static List<Long> ledger() {
        return database.numbers("select id from ledger order by id");
    }

    /** Restarts the server with these lines as its {@code pg_hba.conf}. */
    static void admit(PostgresServer server, String rules) throws Exception {
        try (Connection connection = DriverManager.getConnection(server.url())) {
            Files.writeString(
                    Path.of(Sql.query(connection, "show hba_file", row -> row.getString(1))
                            .get(0)),
                    rules + "\n");
        }
        server.restart();
    }

    long outboxRows() {
        return database.numbers("select count(*) from waybill_message where queue = '" + name + ".outbox.db'")
                .get(0);
    }
}
