package dev.waybill.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.TransportUnavailableException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The lock on one queue: a row of {@code waybill_message} with a negative id, leased like any other. It needs no table of its
 * own, which an application with {@code declare=false} would lack.
 */
final class OwnerRow {
    /** True while the row, given by id and token, is held. It makes a takeover wait for the statement that tests it. */
    static final String IS_HELD = "exists (select from waybill_message where id = ? and token = ? for share)";

    private static final String TAKEN =
            "select count(*) from waybill_message where id = ? and due_at > now() and body <> ?";
    private static final String TAKE = """
         insert into waybill_message as present (id, queue, token, body, due_at) overriding system value
         values (?, ? || ':owner', ?, ?, now() + ? * interval '1 millisecond')
         on conflict (id) do update set token = excluded.token, body = excluded.body, due_at = excluded.due_at
         where present.due_at <= now() or present.body = excluded.body""";
    // Durably, or a crash of the server could shorten a lease that its owner relies on.
    private static final String RENEW =
            "update waybill_message set due_at = now() + ? * interval '1 millisecond' where id = ? and token = ? and due_at > now() and "
                    + Sql.DURABLY;
    private static final String FREE = "delete from waybill_message where id = ? and token = ?";

    final long id;
    final long token = ThreadLocalRandom.current().nextLong();
    private final String queue;
    private final Duration lease;

    OwnerRow(String queue, Duration lease) {
        this.queue = queue;
        this.lease = lease;
        id = idOf(queue);
    }

    static long idOf(String queue) {
        return UUID.nameUUIDFromBytes(queue.getBytes(UTF_8)).getMostSignificantBits() | Long.MIN_VALUE;
    }

    /** It looks first, so that a replica that stands by writes nothing. */
    boolean tryTake(Connection connection, String owner) throws SQLException {
        byte[] name = owner.getBytes(UTF_8);
        return Sql.numbers(connection, TAKEN, id, name).get(0) == 0
                && Sql.update(connection, TAKE, id, queue, token, name, lease.toMillis()) == 1;
    }

    Duration renew(WorkRunner runner) {
        if (runner.renewal(connection -> Sql.update(connection, RENEW, lease.toMillis(), id, token)) == 0) {
            throw new TransportUnavailableException(
                    "This replica's hold on the PostgreSQL queue '" + queue + "' has run out");
        }
        return lease;
    }

    /** Ends the lease, and leaves the row. */
    int expire(Connection connection) throws SQLException {
        return Sql.update(
                connection, "update waybill_message set due_at = now() where id = ? and token = ?", id, token);
    }

    int free(Connection connection) throws SQLException {
        return Sql.update(connection, FREE, id, token);
    }
}
