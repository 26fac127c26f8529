package dev.waybill.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.Settled;
import dev.waybill.spi.SortedBatch;
import dev.waybill.spi.Wire;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The writes to leased rows. Each matches id and token, and returns the deliveries whose lease was lost. */
final class LeasedRows {
    private static final String ACK = """
            delete from waybill_message m using unnest(?::bigint[], ?::bigint[]) held(id, token)
            where m.id = held.id and m.token = held.token returning m.id""";
    // A row that is locked is being settled or taken over, and waiting for it could deadlock with that.
    private static final String RENEW = """
            with own as materialized (
              select m.id from waybill_message m join unnest(?::bigint[], ?::bigint[]) held(id, token) using (id, token)),
            free as materialized (
              select m.id from waybill_message m join unnest(?::bigint[], ?::bigint[]) held(id, token) using (id, token)
              for update of m skip locked),
            renewed as (
              update waybill_message m set due_at = now() + ? * interval '1 millisecond' from free where m.id = free.id)
            select id from own""";
    private static final String RELEASE = """
            update waybill_message m set token = null, due_at = ready_at from unnest(?::bigint[], ?::bigint[]) held(id, token)
            where m.id = held.id and m.token = held.token returning m.id""";
    // The time of a postponement is the first header, so that it can be cut off again without parsing the rest.
    private static final String OWN_HEADERS =
            "regexp_replace(m.headers, '^[{]\"" + Wire.POSTPONED_SINCE + "\":\"[0-9]+\",', '{')";
    private static final String RETRY = """
            update waybill_message m
            set token = null, attempt = attempt + (held.since < 0)::int, returns = 0,
                headers = case when held.since < 0 or octet_length(m.headers) > 1000000 then %1$s
                               else regexp_replace(%1$s, '^[[:space:]]*[{]', '{"%2$s":"' || held.since || '",') end,
                ready_at = now() + held.millis * interval '1 millisecond', due_at = now() + held.millis * interval '1 millisecond'
            from unnest(?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[]) held(id, token, millis, since)
            where m.id = held.id and m.token = held.token returning m.id""".formatted(OWN_HEADERS, Wire.POSTPONED_SINCE);
    // The error may quote the wire, and a character that the database's encoding lacks would fail the whole batch.
    private static final String DEAD_LETTER = """
            with moved as (
              delete from waybill_message m
              using unnest(?::bigint[], ?::bigint[], ?::text[], ?::bytea[], ?::integer[])
                    with ordinality held(id, token, reason, error, attempt, place)
              where m.id = held.id and m.token = held.token
              returning m.id, m.queue, held.attempt, %s as headers, m.body, held.reason, held.error, held.place),
            buried as (
              insert into waybill_dead_letter (queue, attempt, headers, body, reason, error)
              select queue, attempt, headers, body, reason,
                     case getdatabaseencoding() when 'UTF8' then convert_from(error, 'UTF8') else encode(error, 'escape') end
              from moved order by place)
            select id from moved""".formatted(OWN_HEADERS);

    private LeasedRows() {}

    static List<Delivery> renew(Connection connection, List<Delivery> held, Duration lease) throws SQLException {
        return apply(connection, RENEW, held, ids(held), tokens(held), lease.toMillis());
    }

    static List<Delivery> release(Connection connection, List<Delivery> held) throws SQLException {
        return apply(connection, RELEASE, held);
    }

    static List<Delivery> settle(Connection connection, List<Settled> batch) throws SQLException {
        SortedBatch<Delivery> sorted = SortedBatch.of(batch, Delivery.class);
        List<SortedBatch.Retry<Delivery>> retries = sorted.retries();
        List<SortedBatch.Death<Delivery>> deaths = sorted.deaths();
        List<Delivery> lost = new ArrayList<>(apply(connection, ACK, sorted.acks()));
        lost.addAll(apply(
                connection,
                RETRY,
                retries.stream().map(SortedBatch.Retry::delivery).toList(),
                retries.stream().mapToLong(retry -> retry.delay().toMillis()).toArray(),
                retries.stream()
                        .map(retry -> retry.settled().postponedSince())
                        .mapToLong(since -> since == null ? -1 : since.toEpochMilli())
                        .toArray()));
        lost.addAll(apply(
                connection,
                DEAD_LETTER,
                deaths.stream().map(SortedBatch.Death::delivery).toList(),
                deaths.stream().map(death -> death.cause().reason()).toArray(String[]::new),
                deaths.stream()
                        .map(death -> DeadLetterTable.errorOf(death).getBytes(UTF_8))
                        .toArray(byte[][]::new),
                deaths.stream().mapToInt(SortedBatch.Death::attempt).toArray()));
        return lost;
    }

    private static List<Delivery> apply(Connection connection, String sql, List<Delivery> held, Object... more)
            throws SQLException {
        if (held.isEmpty()) {
            return List.of();
        }
        Object[] parameters = Stream.concat(Stream.of(ids(held), tokens(held)), Stream.of(more))
                .toArray();
        List<Long> applied = Sql.numbers(connection, sql, parameters);
        if (applied.size() == held.size()) {
            return List.of();
        }
        Set<Long> kept = new HashSet<>(applied);
        return held.stream()
                .filter(delivery -> !kept.contains(((ClaimedRow) delivery).id))
                .toList();
    }

    private static long[] ids(List<Delivery> held) {
        return held.stream().mapToLong(delivery -> ((ClaimedRow) delivery).id).toArray();
    }

    private static long[] tokens(List<Delivery> held) {
        return held.stream()
                .mapToLong(delivery -> ((ClaimedRow) delivery).token)
                .toArray();
    }
}
