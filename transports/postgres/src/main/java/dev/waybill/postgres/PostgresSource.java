package dev.waybill.postgres;

import dev.waybill.MessagingException;
import dev.waybill.Settlement;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.Source;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Claims a queue's due rows. While idle it polls less and less often, and a publish or a retry wakes it. */
sealed class PostgresSource implements Source permits OwnedSource {
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(10);
    // Below a second, so that a delayed event starts within one.
    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(750);
    private static final long BOOKMARK_LIFE = TimeUnit.MILLISECONDS.toNanos(500);
    private static final String CLAIM_TEMPLATE = """
            with due as materialized (
              select id, due_at, octet_length(headers) + octet_length(body) as size from waybill_message
              where queue = ? and due_at <= now() and %s
              order by due_at, id limit ? for update %s),
            fitting as (select id, due_at, sum(size) over (order by due_at, id) - size as before from due)
            update waybill_message m
            set token = ?, due_at = now() + ? * interval '1 millisecond',
                attempt = attempt + (token is not null)::int, returns = returns + (token is not null)::int
            from fitting where m.id = fitting.id and fitting.before < ?
            returning m.id, attempt, returns, headers, body, (extract(epoch from ready_at) * 1000000)::bigint as ready_micros""";
    private static final String CLAIM =
            claiming("due_at >= to_timestamp(0) + ? * interval '1 microsecond'", "skip locked");
    static final String EXISTS = "select count(*) from waybill_binding where pattern = ? and queue = ?";

    private final QueueSpec queue;
    private final String name;
    private final WorkRunner runner;
    private final ReservedConnection reserved;
    private final Semaphore woken = new Semaphore(0);
    private final Runnable waker = this::wake;
    private long pause = SHORTEST_PAUSE;
    // The index keeps settled rows until a vacuum. Starting past them saves the walk, but would miss a row that
    // commits late or is released, so the bookmark is dropped often, and whenever it finds nothing.
    private long bookmark;
    private long bookmarkedAt;

    PostgresSource(QueueSpec queue, WorkRunner runner, ReservedConnection reserved) {
        this.queue = queue;
        this.name = queue.name();
        this.runner = runner;
        this.reserved = reserved;
        reserved.subscribe(name, waker);
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        woken.drainPermits();
        List<Delivery> claimed = runner.readCommitted(connection -> claim(connection, max));
        if (!claimed.isEmpty() || wait.isZero()) {
            pause = SHORTEST_PAUSE;
            return claimed;
        }
        try {
            boolean early = woken.tryAcquire(Math.min(pause, wait.toNanos()), TimeUnit.NANOSECONDS);
            pause = early ? SHORTEST_PAUSE : Math.min(2 * pause, LONGEST_PAUSE);
            return List.of();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new MessagingException("Interrupted while reading", e);
        }
    }

    @Override
    public void wake() {
        if (woken.availablePermits() == 0) {
            woken.release();
        }
    }

    @Override
    public List<Delivery> stopIntake() {
        return List.of();
    }

    @Override
    public List<Delivery> renew(List<Delivery> held) {
        return runner.renewal(connection -> LeasedRows.renew(connection, held, queue.lease()));
    }

    @Override
    public List<Delivery> settle(List<Settled> batch) {
        List<Delivery> lost = runner.readCommitted(connection -> LeasedRows.settle(connection, batch));
        if (batch.get(0).settlement() instanceof Settlement.Retry) {
            wake();
        }
        return lost;
    }

    @Override
    public void release(List<Delivery> unstarted) {
        bookmark = 0;
        runner.readCommitted(connection -> LeasedRows.release(connection, unstarted));
        reserved.announce(name);
    }

    @Override
    public void close() {
        reserved.unsubscribe(name, waker);
        wake();
    }

    /** The statement that claims the due rows for which the condition holds. */
    static String claiming(String condition, String ifLocked) {
        return CLAIM_TEMPLATE.formatted(condition, ifLocked);
    }

    List<ClaimedRow> claimDue(Connection connection, int max) throws SQLException {
        long now = System.nanoTime();
        List<ClaimedRow> rows =
                bookmark > 0 && now - bookmarkedAt < BOOKMARK_LIFE ? claimFrom(connection, bookmark, max) : List.of();
        if (rows.isEmpty()) {
            rows = claimFrom(connection, 0, max);
            bookmarkedAt = now;
        }
        bookmark = rows.isEmpty() ? 0 : rows.get(rows.size() - 1).readyAtMicros - 1;
        return rows;
    }

    private List<Delivery> claim(Connection connection, int max) throws SQLException {
        List<ClaimedRow> rows = claimDue(connection, max);
        if (rows.isEmpty()
                && queue.declare()
                && Sql.numbers(connection, EXISTS, queue.pattern(), name).get(0) == 0) {
            throw new TransportUnavailableException("The PostgreSQL queue '" + name + "' was deleted");
        }
        return Collections.unmodifiableList(rows);
    }

    private List<ClaimedRow> claimFrom(Connection connection, long micros, int max) throws SQLException {
        return claim(connection, CLAIM, ThreadLocalRandom.current().nextLong(), max, micros);
    }

    /** {@code values} are the parameters of the statement's condition. */
    final List<ClaimedRow> claim(Connection connection, String statement, long token, int max, Object... values)
            throws SQLException {
        Object[] parameters = Stream.of(
                        List.of(name),
                        List.of(values),
                        List.of(
                                max,
                                token,
                                queue.lease().toMillis(),
                                queue.limits().maxBuffered()))
                .flatMap(List::stream)
                .toArray();
        List<ClaimedRow> rows = Sql.query(connection, statement, row -> new ClaimedRow(row, token), parameters);
        rows.sort(Comparator.<ClaimedRow>comparingLong(row -> row.readyAtMicros).thenComparingLong(row -> row.id));
        return rows;
    }
}
