package dev.waybill.redis;

import static java.util.stream.Collectors.groupingBy;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.Settled;
import dev.waybill.spi.SortedBatch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Renews, releases and settles one consumer's entries. XACK and XCLAIM check no owner, so scripts do that. */
final class PendingEntries {
    // Well below the number of arguments that Lua can pass on.
    private static final int MAX_ACKS = 2000;

    private final RedisClient redis;
    private final DurableWrites writes;
    private final QueueKeys keys;
    private final String consumer;
    private final long leaseMillis;

    PendingEntries(RedisClient redis, DurableWrites writes, QueueKeys keys, String consumer, Duration lease) {
        this.writes = writes;
        this.redis = redis;
        this.keys = keys;
        this.consumer = consumer;
        this.leaseMillis = lease.toMillis();
    }

    /** Returns those whose lease was lost. */
    List<Delivery> renew(List<Delivery> held) {
        Map<Command, StreamEntry> renewals = fenced("renew", held);
        List<Delivery> lost = run(renewals);
        renewals.forEach((renewal, entry) -> {
            if (renewal.reply() != null) {
                entry.renewedAt(renewal.number());
            }
        });
        return lost;
    }

    void release(List<Delivery> unstarted) {
        run(fenced("release", unstarted));
    }

    /** Returns those whose lease was lost. */
    List<Delivery> settle(List<Settled> batch) {
        SortedBatch<StreamEntry> sorted = SortedBatch.of(batch, StreamEntry.class);
        Map<Command, StreamEntry> fencedCommands = new LinkedHashMap<>();
        for (SortedBatch.Retry<StreamEntry> retry : sorted.retries()) {
            StreamEntry entry = retry.delivery();
            Command command = fenced("retry", entry).add(retry.delay().toMillis());
            fencedCommands.put(entry.copyInto(command, retry.settled().retryHeaders()), entry);
        }
        for (SortedBatch.Death<StreamEntry> death : sorted.deaths()) {
            StreamEntry entry = death.delivery();
            Map<String, String> headers = death.headers(Instant.now());
            fencedCommands.put(entry.copyInto(fenced("dead-letter", entry), headers), entry);
        }
        for (List<StreamEntry> acks :
                sorted.acks().stream().collect(groupingBy(StreamEntry::key)).values()) {
            for (int from = 0; from < acks.size(); from += MAX_ACKS) {
                List<StreamEntry> chunk = acks.subList(from, Math.min(acks.size(), from + MAX_ACKS));
                if (!ackTogether(chunk)) {
                    fencedCommands.putAll(fenced("ack", chunk));
                }
            }
        }
        if (sorted.retries().isEmpty() && sorted.deaths().isEmpty()) {
            // An acknowledgement that the server forgets only repeats its event.
            return run(fencedCommands);
        }
        writes.runAndWait(List.copyOf(fencedCommands.keySet()));
        return lost(fencedCommands);
    }

    /** Nobody claims an entry before its lease has lapsed, so until then the owner needs no checking. */
    private boolean ackTogether(List<StreamEntry> entries) {
        long oldest = entries.stream().mapToLong(StreamEntry::leasedAt).min().orElseThrow();
        Command ack = keys.script(Script.ACK).add(entries.get(0).key(), oldest + leaseMillis);
        entries.forEach(entry -> ack.add(entry.id()));
        return Replies.number(redis.call(ack)) == 1;
    }

    private Map<Command, StreamEntry> fenced(String action, List<? extends Delivery> deliveries) {
        Map<Command, StreamEntry> commands = new LinkedHashMap<>();
        for (Delivery delivery : deliveries) {
            StreamEntry entry = (StreamEntry) delivery;
            commands.put(fenced(action, entry), entry);
        }
        return commands;
    }

    private Command fenced(String action, StreamEntry entry) {
        return keys.script(Script.FENCED).add(action, consumer, entry.key(), entry.id(), entry.deliveries());
    }

    private List<Delivery> run(Map<Command, StreamEntry> commands) {
        redis.run(List.copyOf(commands.keySet()));
        return lost(commands);
    }

    private static List<Delivery> lost(Map<Command, StreamEntry> commands) {
        List<Delivery> lost = new ArrayList<>();
        commands.forEach((command, entry) -> {
            if (command.reply() == null) {
                lost.add(entry);
            }
        });
        return lost;
    }
}
