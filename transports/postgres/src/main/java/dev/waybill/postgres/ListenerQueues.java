package dev.waybill.postgres;

import dev.waybill.spi.QueueSpec;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;

/** The queues of broadcast listeners. Each lasts as long as its {@link OwnerRow} is renewed. */
final class ListenerQueues {
    private static final Duration LEASE = Duration.ofSeconds(60);
    private static final String MARK = ":live:";
    private static final String BIND =
            "insert into waybill_binding (pattern, queue) select pattern, ? from unnest(?::text[]) pattern";
    private static final String REMOVE = """
         with unbound as (delete from waybill_binding where queue = ?) delete from waybill_message where queue = ?""";
    private static final String LAPSED = """
         select id, left(queue, -length(':owner')), due_at < now() - interval '15 seconds' from waybill_message
         where id < 0 and due_at < now() and strpos(queue, ?) > 0""";

    private ListenerQueues() {}

    private record Lapsed(long id, String queue, boolean longAgo) {}

    static OwnedSource open(QueueSpec group, WorkRunner runner, ReservedConnection reserved) {
        String name = group.name() + MARK + UUID.randomUUID();
        OwnerRow row = new OwnerRow(name, LEASE);
        // The lock comes first, so that no binding is ever without one.
        runner.readCommitted(connection -> row.tryTake(connection, name)
                && Sql.update(connection, BIND, name, group.patterns().toArray(String[]::new)) > 0);
        QueueSpec own = new QueueSpec(
                group.group(), group.patterns(), false, name, true, group.limits(), group.retryDelays(), group.topic());
        return new OwnedSource(own, row, runner, reserved, connection -> {
            Sql.update(connection, REMOVE, name, name);
            // The sweep takes the lock, and with it any row of a send that had already found the binding.
            return row.expire(connection);
        });
    }

    /** The lock goes a round later than the binding, for the same reason. */
    static void expire(Connection connection) throws SQLException {
        for (Lapsed lapsed : Sql.query(
                connection, LAPSED, row -> new Lapsed(row.getLong(1), row.getString(2), row.getBoolean(3)), MARK)) {
            Sql.update(connection, REMOVE, lapsed.queue(), lapsed.queue());
            if (lapsed.longAgo()) {
                Sql.update(connection, "delete from waybill_message where id = ?", lapsed.id());
            }
        }
    }
}
