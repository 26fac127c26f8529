package dev.waybill.postgres;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Outgoing;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Writes a batch of events to every queue that takes them, in one commit. An event goes to all its queues or to none. */
final class Publisher {
    /** The table's limit for a body, and well below the gigabyte that one statement may have. */
    private static final long MAX_BYTES = 256L << 20;

    private static final String ROUTES = """
            select pattern, queue, case when max_length is null then 2147483647 else max_length -
              (select count(*) from (select from waybill_message m where m.queue = b.queue limit b.max_length) waiting) end as room
            from waybill_binding b where pattern = any(?::text[])""";
    private static final String INSERT = """
            insert into waybill_message (queue, headers, body)
            select target.queue, event.headers, event.body
            from unnest(?::text[], ?::bytea[]) with ordinality event(headers, body, place)
            join unnest(?::text[], ?::bigint[]) target(queue, place) using (place)
            where %s order by place""".formatted(Sql.DURABLY);

    private record Route(String pattern, String queue, long room) {}

    /** The patterns that have queues, those queues, and the places of the events that a full one refused. */
    private record Written(Set<String> patterns, Set<String> queues, BitSet refused) {}

    private final WorkRunner runner;
    private final ReservedConnection reserved;

    Publisher(WorkRunner runner, ReservedConnection reserved) {
        this.runner = runner;
        this.reserved = reserved;
    }

    void send(List<Outgoing> batch) {
        List<Outgoing> part = new ArrayList<>();
        long bytes = 0;
        for (Outgoing event : batch) {
            if (event.body().length > MAX_BYTES) {
                event.fail(new InvalidMessageException("PostgreSQL takes bodies of up to " + MAX_BYTES + " bytes"));
                continue;
            }
            if (bytes + event.body().length > MAX_BYTES) {
                sendPart(part);
                part.clear();
                bytes = 0;
            }
            part.add(event);
            bytes += event.body().length;
        }
        sendPart(part);
    }

    private void sendPart(List<Outgoing> events) {
        try {
            Written written = runner.readCommitted(connection -> write(connection, events));
            report(events, written);
            written.queues().forEach(reserved::announce);
        } catch (MessagingException e) {
            events.forEach(event -> event.fail(new TransportUnavailableException(String.valueOf(e.getMessage()), e)));
        }
    }

    private static Written write(Connection connection, List<Outgoing> events) throws SQLException {
        String[] patterns = events.stream().map(Outgoing::pattern).distinct().toArray(String[]::new);
        Map<String, List<Route>> routes = Sql.query(
                        connection,
                        ROUTES,
                        row -> new Route(row.getString(1), row.getString(2), row.getLong(3)),
                        (Object) patterns)
                .stream()
                .collect(Collectors.groupingBy(Route::pattern));
        Map<String, Integer> taken = new HashMap<>();
        List<String> queues = new ArrayList<>();
        LongStream.Builder places = LongStream.builder();
        BitSet refused = new BitSet();
        for (int i = 0; i < events.size(); i++) {
            List<Route> targets = routes.getOrDefault(events.get(i).pattern(), List.of());
            if (!haveRoom(targets, taken)) {
                // Its sender will try again, which would repeat the event for any group that had taken it.
                refused.set(i);
                continue;
            }
            for (Route route : targets) {
                taken.merge(route.queue(), 1, Integer::sum);
                queues.add(route.queue());
                places.add(i + 1L);
            }
        }
        if (!queues.isEmpty()) {
            Sql.update(
                    connection,
                    INSERT,
                    events.stream().map(RowHeaders::write).toArray(String[]::new),
                    events.stream().map(Outgoing::body).toArray(byte[][]::new),
                    queues.toArray(String[]::new),
                    places.build().toArray());
        }
        return new Written(routes.keySet(), taken.keySet(), refused);
    }

    private static boolean haveRoom(List<Route> targets, Map<String, Integer> taken) {
        for (Route route : targets) {
            if (taken.getOrDefault(route.queue(), 0) >= route.room()) {
                return false;
            }
        }
        return true;
    }

    private static void report(List<Outgoing> events, Written written) {
        for (int i = 0; i < events.size(); i++) {
            Outgoing event = events.get(i);
            if (written.refused().get(i)) {
                event.fail(new TransportUnavailableException(
                        "A queue for '" + event.pattern() + "' is at its max-length"));
            } else if (event.requiresConsumer() && !written.patterns().contains(event.pattern())) {
                event.fail(new NoRouteException(event.pattern()));
            } else {
                event.confirm();
            }
        }
    }
}
