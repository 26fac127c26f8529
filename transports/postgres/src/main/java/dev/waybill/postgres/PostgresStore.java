package dev.waybill.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.MessagingException;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.TransactionalStore;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** The outbox's and inbox's writes, on a connection whose transaction is somebody else's. */
final class PostgresStore implements TransactionalStore {

    private static final int SWEEP_BATCH = 10_000;
    private static final Pattern PLAIN_ID = Pattern.compile("[!-~][ -~]{0,199}");
    private static final String APPEND =
            "insert into waybill_message (queue, headers, body) select ?, ?, ? where " + Sql.DURABLY;
    private static final String REMEMBER = """
            insert into waybill_inbox (group_name, pattern, message_id, expires_at)
            select ?, ?, ?, now() + ? * interval '1 millisecond' where %s on conflict do nothing""".formatted(Sql.DURABLY);
    private static final String SWEEP = """
            with old as materialized (select ctid from waybill_inbox where expires_at <= now() limit ? for update skip locked)
            delete from waybill_inbox where ctid = any(array(select ctid from old))""";

    private final Database database;
    private final WorkRunner runner;
    private final ReservedConnection reserved;

    PostgresStore(Database database, WorkRunner runner, ReservedConnection reserved) {
        this.database = database;
        this.runner = runner;
        this.reserved = reserved;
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

    @Override
    public long transactionId(Connection connection) throws SQLException {
        return Sql.numbers(connection, "select txid_current()").get(0);
    }

    @Override
    public void append(Connection connection, QueueSpec queue, Outgoing message) throws SQLException {
        Sql.update(connection, APPEND, queue.name(), RowHeaders.write(message), message.body());
    }

    @Override
    public void appendAndCommit(QueueSpec queue, Outgoing message) throws SQLException {
        try {
            runner.run(connection -> {
                append(connection, queue, message);
                return true;
            });
        } catch (MessagingException e) {
            if (e.getCause() instanceof SQLException refusal) {
                throw refusal;
            }
            throw e;
        }
    }

    @Override
    public void wake(QueueSpec queue) {
        reserved.announce(queue.name());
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
