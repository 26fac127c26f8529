package dev.waybill.postgres;

import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Wire;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a queue under its {@link OwnerRow}. All rows that it claims have that row's token. */
final class OwnedSource extends PostgresSource implements ExclusiveSource {
    private static final Logger LOG = System.getLogger(OwnedSource.class.getName());
    private static final String TAKE_OVER = """
         update waybill_message set token = null, due_at = ready_at, attempt = attempt + 1, returns = returns + 1
         where queue = ? and token is not null""";
    private static final String DESTINATION =
            "coalesce(substring(headers from '\"%s\":\"([^\"]*)\"'), substring(headers from '\"%s\":\"([^\"]*)\"'), '')"
                    .formatted(Wire.TOPIC, Wire.PATTERN);
    // No bookmark and no skipping of locked rows, since either could pass a row that comes first.
    private static final String CLAIM = claiming(
            "token is null and (cardinality(?::text[]) = 0 or " + DESTINATION + " <> all(?::text[])) and "
                    + OwnerRow.IS_HELD,
            "");

    private final OwnerRow row;
    private final WorkRunner runner;
    private final Database.Work<?> onClose;
    private String[] passedOver = {};

    OwnedSource(
            QueueSpec queue, OwnerRow row, WorkRunner runner, ReservedConnection reserved, Database.Work<?> onClose) {
        super(queue, runner, reserved);
        this.row = row;
        this.runner = runner;
        this.onClose = onClose;
    }

    /** Null while another replica owns the queue. */
    static @Nullable OwnedSource tryOpen(
            QueueSpec queue, String owner, WorkRunner runner, ReservedConnection reserved) {
        OwnerRow row = new OwnerRow(queue.name(), queue.lease());
        if (!runner.readCommitted(connection -> row.tryTake(connection, owner))) {
            return null;
        }
        runner.readCommitted(connection -> Sql.update(connection, TAKE_OVER, queue.name()));
        return new OwnedSource(queue, row, runner, reserved, row::free);
    }

    @Override
    public Duration keepAlive() {
        return row.renew(runner);
    }

    @Override
    public void passOver(Set<String> destinations) {
        passedOver = destinations.toArray(String[]::new);
    }

    @Override
    List<ClaimedRow> claimDue(Connection connection, int max) throws SQLException {
        return claim(connection, CLAIM, row.token, max, passedOver, passedOver, row.id, row.token);
    }

    @Override
    public void close() {
        super.close();
        try {
            runner.readCommitted(onClose);
        } catch (RuntimeException e) {
            LOG.log(Level.DEBUG, "The queue is free once its lease has run out", e);
        }
    }
}
