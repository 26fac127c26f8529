package dev.waybill.postgres;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import dev.waybill.Headers;
import dev.waybill.Settlement;
import dev.waybill.spi.DeadLetterPass;
import dev.waybill.spi.DeadLetterScans;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.EditedBody;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.SortedBatch;
import dev.waybill.spi.StoredDeadLetter;
import dev.waybill.spi.Wire;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A queue's dead letters. Keys and cursors are row ids, and a replay moves rows in one statement. */
final class DeadLetterTable implements DeadLetterStore {
    private static final int REPLAY_BATCH = 1000;
    private static final String PAGE = """
            select id, attempt, reason, error, (extract(epoch from died_at) * 1000)::bigint as died_millis,
                   case when fits then headers end as headers, case when fits then body end as body
            from (select *, sum(size) over in_order - size < ? and row_number() over in_order <= ? as fits
                  from (select *, octet_length(headers) + octet_length(body) as size from waybill_dead_letter
                        where queue = ? and id >= ? order by id limit ?) page
                  window in_order as (order by id)) sized
            order by id""";
    private static final String MOVE = """
            with chosen as materialized (select id from waybill_dead_letter where queue = ? and %s for update),
            moved as (
              delete from waybill_dead_letter d using chosen where d.queue = ? and d.id = chosen.id returning d.*),
            replayed as (insert into waybill_message (queue, headers, body) select queue, %s from moved order by id)
            select id from moved order by id""";
    private static final String REPLAY_RANGE =
            MOVE.formatted("id between ? and ? order by id limit ?", "headers, body");
    private static final String REPLAY_SOME = MOVE.formatted("id = any(?::bigint[]) order by id", "headers, body");
    private static final String REPLAY_EDITED = MOVE.formatted("id = ?", "?::text, ?::bytea");

    private record Listed(long id, @Nullable DeadLetter letter) {}

    private final QueueSpec queue;
    private final String name;
    private final WorkRunner runner;
    private final ReservedConnection reserved;

    DeadLetterTable(QueueSpec queue, WorkRunner runner, ReservedConnection reserved) {
        this.queue = queue;
        this.name = queue.name();
        this.runner = runner;
        this.reserved = reserved;
    }

    static void expire(Connection connection, QueueSpec queue) throws SQLException {
        Duration retention = queue.limits().deadLetterRetention();
        if (retention != null) {
            Sql.update(
                    connection,
                    "delete from waybill_dead_letter where queue = ? and died_at <= now() - ? * interval '1 millisecond'",
                    queue.name(),
                    retention.toMillis());
        }
    }

    /** The stack trace follows the error's one line, since the released table has no column for it. */
    static String errorOf(SortedBatch.Death<?> death) {
        return death.cause().error() + (death.stackTrace() == null ? "" : "\n" + death.stackTrace());
    }

    @Override
    public long count() {
        return with(connection ->
                        Sql.numbers(connection, "select count(*) from waybill_dead_letter where queue = ?", name))
                .get(0);
    }

    @Override
    public DeadLetterPage list(@Nullable String cursor, int limit) {
        long from = DeadLetterScans.firstSerial(cursor);
        List<Listed> rows = with(connection -> Sql.query(
                connection, PAGE, DeadLetterTable::listed, queue.limits().maxBuffered(), limit, name, from, limit + 1));
        return new DeadLetterPage(
                rows.stream().map(Listed::letter).filter(Objects::nonNull).toList(),
                rows.stream()
                        .filter(row -> row.letter() == null)
                        .map(row -> Long.toString(row.id()))
                        .findFirst()
                        .orElse(null));
    }

    @Override
    public boolean replay(String key) {
        return replay(List.of(key)) > 0;
    }

    @Override
    public boolean replay(String key, EditedBody body) {
        return find(key)
                .map(letter -> RowHeaders.json(body.headersFrom(letter.headers().asMap())))
                .filter(headers -> !move(REPLAY_EDITED, name, DeadLetterScans.serial(key), name, headers, body.bytes())
                        .isEmpty())
                .isPresent();
    }

    @Override
    public Optional<DeadLetter> find(String key) {
        return DeadLetterScans.findSerial(this, key);
    }

    @Override
    public void scan(DeadLetterPass pass) {
        DeadLetterScans.byPages(this, pass, this::replay, this::delete);
    }

    @Override
    public long replayAll() {
        long last = with(connection ->
                        Sql.numbers(connection, "select max(id) from waybill_dead_letter where queue = ?", name))
                .get(0);
        // Each batch begins where the last ended, or it would scan the deleted rows again.
        AtomicLong from = new AtomicLong();
        return DeadLetterScans.inBatches(() -> move(REPLAY_RANGE, name, from.get(), last, REPLAY_BATCH, name), ids -> {
            from.set(ids.get(ids.size() - 1));
            return ids.size();
        });
    }

    @Override
    public boolean delete(String key) {
        return delete(List.of(key)) > 0;
    }

    @Override
    public long deleteAll() {
        return with(connection -> Sql.update(connection, "delete from waybill_dead_letter where queue = ?", name));
    }

    private long replay(List<String> keys) {
        return move(REPLAY_SOME, name, ids(keys), name).size();
    }

    private long delete(List<String> keys) {
        return with(connection -> Sql.update(
                connection,
                "delete from waybill_dead_letter where queue = ? and id = any(?::bigint[])",
                name,
                ids(keys)));
    }

    private static long[] ids(List<String> keys) {
        return keys.stream().mapToLong(DeadLetterScans::serial).toArray();
    }

    private List<Long> move(String sql, Object... parameters) {
        List<Long> ids = with(connection -> Sql.numbers(connection, sql, parameters));
        reserved.announce(name);
        return ids;
    }

    private <T> T with(Database.Work<T> work) {
        return runner.outsideTransaction(connection -> {
            expire(connection, queue);
            return work.run(connection);
        });
    }

    private static Listed listed(ResultSet row) throws SQLException {
        long id = row.getLong("id");
        byte[] body = row.getBytes("body");
        if (body == null) {
            return new Listed(id, null);
        }
        Map<String, String> headers = RowHeaders.read(row.getString("headers")).kept();
        String[] error = row.getString("error").split("\n", 2);
        Settlement.Dead death = new Settlement.Dead(row.getString("reason"), error[0]);
        headers.remove(Wire.STACK_TRACE);
        if (error.length > 1) {
            headers.put(Wire.STACK_TRACE, error[1]);
        }
        headers.putAll(
                Wire.deathHeaders(death, row.getInt("attempt"), Instant.ofEpochMilli(row.getLong("died_millis"))));
        return new Listed(id, new StoredDeadLetter(Long.toString(id), Headers.of(headers), body));
    }
}
