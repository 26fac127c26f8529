package dev.waybill.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.TransactionalStore;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** The outbox's and inbox's writes, on a connection whose transaction is somebody else's. */
final class Store implements TransactionalStore {
    private static final String NO_TRANSACTION = "25P01";
    private static final int SWEEP_BATCH = 10_000;
    private static final Pattern PLAIN_ID = Pattern.compile("[!-~][ -~]{0,199}");
    private static final String APPEND = "insert into waybill_message (queue, headers, body) values (?, ?, ?)";
    private static final String REMEMBER = """
            insert into waybill_inbox (group_name, pattern, message_id, expires_at)
            values (?, ?, ?, now() + ? * interval '1 millisecond') on conflict do nothing""";
    private static final String SWEEP = """
            with old as materialized (select ctid from waybill_inbox where expires_at <= now() limit ? for update skip locked)
            delete from waybill_inbox where ctid = any(array(select ctid from old))""";

    private final Database database;
    private final Watcher watcher;

    Store(Database database, Watcher watcher) {
        this.database = database;
        this.watcher = watcher;
    }

    static void expire(Connection connection) throws SQLException {
        int removed;
        do {
            removed = Sql.update(connection, SWEEP, SWEEP_BATCH);
        } while (removed == SWEEP_BATCH);
    }

    @Override
    public boolean isApplicationDataSource() {
        return database.isApplications();
    }

    @Override
    public Connection connection() throws SQLException {
        return database.connection();
    }

    /** The driver's XA connections claim auto-commit even inside a transaction. Only there is a savepoint legal. */
    @Override
    public boolean isInTransaction(Connection connection) throws SQLException {
        if (!connection.getAutoCommit()) {
            return true;
        }
        try (Statement probe = connection.createStatement()) {
            probe.execute("savepoint waybill; release savepoint waybill");
            return true;
        } catch (SQLException e) {
            if (NO_TRANSACTION.equals(e.getSQLState())) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public void append(Connection connection, QueueSpec queue, Outgoing message) throws SQLException {
        Sql.update(connection, APPEND, PostgresTransport.nameOf(queue), RowHeaders.write(message), message.body());
    }

    @Override
    public void wake(QueueSpec queue) {
        watcher.announce(PostgresTransport.nameOf(queue));
    }

    @Override
    public boolean remember(Connection connection, String group, String pattern, String id, Duration retention)
            throws SQLException {
        return Sql.update(connection, REMEMBER, group, pattern, storable(id), retention.toMillis()) == 1;
    }

    /** An index holds neither a NUL nor a long text. No plain id starts with a space, so none equals a digest. */
    private static String storable(String id) {
        try {
            return PLAIN_ID.matcher(id).matches()
                    ? id
                    : " "
                            + HexFormat.of()
                                    .formatHex(
                                            MessageDigest.getInstance("SHA-256").digest(id.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
