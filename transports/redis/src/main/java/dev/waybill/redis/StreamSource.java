package dev.waybill.redis;

import static redis.clients.jedis.Protocol.Command.PUBSUB;
import static redis.clients.jedis.Protocol.Command.XREADGROUP;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** One consumer in a group. It blocks for new entries, and between blocks polls for retries and abandoned entries. */
sealed class StreamSource implements Source permits OwnedSource {
    // Also the longest that a stop waits. Aborting a blocked read could leave entries pending until their lease ends.
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    // Replicas of the first release state no lease in their names. They renew at a quarter of it, so this covers 40
    // minutes.
    private static final Duration UNSTATED_LEASE = Duration.ofMinutes(10);
    // Only those replicas have inboxes that are a bare UUID.
    private static final String THEIR_INBOXES = PubSubTransport.INBOX_PREFIX + "????????-????-????-????-????????????";

    private final RedisClient redis;
    private final QueueSpec queue;
    private final QueueKeys keys;
    private final String consumer;
    private final PendingEntries pending;
    private long nextPoll = System.nanoTime();
    private long polledAt;
    private boolean sawUnstatedLease;
    /** Whether an owner must read nothing new, since a competing consumer holds earlier entries. */
    private boolean outranked;

    private volatile boolean woken;

    StreamSource(RedisClient redis, DurableWrites writes, QueueSpec queue) {
        this(
                redis,
                writes,
                queue,
                "waybill:" + UUID.randomUUID() + ":" + queue.lease().toMillis());
    }

    StreamSource(RedisClient redis, DurableWrites writes, QueueSpec queue, String consumer) {
        this.redis = redis;
        this.queue = queue;
        this.keys = QueueKeys.of(queue);
        this.consumer = consumer;
        this.pending = new PendingEntries(redis, writes, keys, consumer, queue.lease());
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        long end = System.nanoTime() + wait.toNanos();
        while (true) {
            List<Delivery> read = wait.isZero() || System.nanoTime() - nextPoll >= 0 ? poll(max) : List.of();
            if (read.isEmpty() && outranked) {
                if (wait.isZero()) {
                    throw new TransportUnavailableException(
                            "Another consumer holds earlier entries of '" + keys.stream() + "'");
                }
                LockSupport.parkNanos(Math.min(end, nextPoll) - System.nanoTime());
            } else if (read.isEmpty()) {
                long now = System.nanoTime();
                read = readNew(max, woken ? 0 : Math.min(end - now, nextPoll - now));
            }
            boolean pollIsOwed = wait.isZero() && outranked;
            if (!read.isEmpty() || (!pollIsOwed && (woken || System.nanoTime() - end >= 0))) {
                woken = false;
                return read;
            }
        }
    }

    @Override
    public void wake() {
        woken = true;
    }

    @Override
    public List<Delivery> stopIntake() {
        return List.of();
    }

    @Override
    public List<Delivery> renew(List<Delivery> held) {
        return pending.renew(held);
    }

    @Override
    public List<Delivery> settle(List<Settled> batch) {
        return pending.settle(batch);
    }

    @Override
    public void release(List<Delivery> unstarted) {
        pending.release(unstarted);
        nextPoll = System.nanoTime();
    }

    /** The consumer stays in its group until another one's poll finds it idle, with no pending entries. */
    @Override
    public void close() {
        wake();
    }

    Command pollScript(Object... arguments) {
        return keys.script(Script.POLL).add(arguments);
    }

    /** Runs a read of new entries, and returns whether they may be used. */
    boolean runRead(Command read) {
        redis.call(read);
        return true;
    }

    /** A holder that states no lease may have a longer one than this source, unless it is no longer connected. */
    private List<Delivery> poll(int max) {
        List<Delivery> claimed = claim(max, Collections.max(List.of(UNSTATED_LEASE, queue.lease())));
        if (claimed.isEmpty() && (sawUnstatedLease || outranked) && !isFirstReleaseConnected()) {
            claimed = claim(max, queue.lease());
        }
        nextPoll = System.nanoTime() + (claimed.isEmpty() ? POLL_NANOS : 0);
        return claimed;
    }

    private boolean isFirstReleaseConnected() {
        Command inboxes = Command.at(PubSubTransport.PUB_SUB_KEY, PUBSUB, "CHANNELS", THEIR_INBOXES);
        return !Replies.list(redis.call(inboxes)).isEmpty();
    }

    private List<Delivery> claim(int max, Duration unstatedLease) {
        // An adopted stream may have readers outside any consumer group, so it is never trimmed.
        boolean trims = queue.address() == null && queue.declare();
        List<Delivery> claimed = new ArrayList<>();
        redis.call(pollScript(
                        consumer,
                        queue.lease().toMillis(),
                        max,
                        queue.limits().maxBuffered(),
                        trims,
                        DeadLetterStream.retentionMillis(queue),
                        unstatedLease.toMillis())
                .readBy(in -> receiveClaims(in, claimed)));
        return claimed;
    }

    private List<Delivery> readNew(int max, long blockNanos) {
        Command read = Command.at(keys.stream(), XREADGROUP, "GROUP", keys.group(), consumer, "COUNT", max);
        if (blockNanos > 0) {
            read.add("BLOCK", TimeUnit.NANOSECONDS.toMillis(blockNanos) + 1);
        }
        List<Delivery> kept = new ArrayList<>();
        List<Delivery> surplus = new ArrayList<>();
        if (!runRead(read.add("STREAMS", keys.stream(), ">").readBy(in -> receiveNew(in, kept, surplus)))) {
            outranked = true;
            nextPoll = System.nanoTime();
            surplus.addAll(kept);
            kept.clear();
        }
        if (!surplus.isEmpty()) {
            release(surplus);
        }
        return kept;
    }

    private void receiveClaims(ReplyStream in, List<Delivery> claimed) {
        in.readArrayLength();
        polledAt = in.readNumber();
        long holders = in.readNumber();
        sawUnstatedLease = holders == 1;
        outranked = holders == 2;
        for (int left = in.readArrayLength(); left > 0; left--) {
            in.readArrayLength();
            int key = (int) in.readNumber();
            claimed.add(StreamEntry.read(in, key, (int) in.readNumber(), polledAt));
        }
    }

    /** Redis bounds a read only by count, so entries are parsed one by one. Past max-buffered, only their ids are kept. */
    private void receiveNew(ReplyStream in, List<Delivery> kept, List<Delivery> surplus) {
        AtomicLong bytes = new AtomicLong();
        StreamEntry.readNew(in, polledAt, entry -> {
            if (bytes.getAndAdd(entry.size()) < queue.limits().maxBuffered()) {
                kept.add(entry);
            } else {
                surplus.add(entry.withoutFields());
            }
        });
    }
}
