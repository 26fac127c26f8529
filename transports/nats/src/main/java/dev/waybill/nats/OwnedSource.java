package dev.waybill.nats;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import io.nats.client.api.ConsumerInfo;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads a group's events under its {@link OwnerLock}.
 *
 * <p>The server redelivers in no order, and lets new events overtake pending ones. So this first collects all that the consumer
 * counts as pending, and sorts them. From then on every delivery must come here, which the consumer's sequence numbers show.
 */
final class OwnedSource extends JetStreamSource implements ExclusiveSource {
    private static final Logger LOG = System.getLogger(OwnedSource.class.getName());
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(10);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);
    private static final Duration DRAIN_PATIENCE = Duration.ofSeconds(2);
    /** At each end of the unacknowledged range. Any beyond that come when their lease ends. */
    private static final long MOST_RECALLED = 20_000;

    private final NatsClient client;
    private final Topology topology;
    private final Names names;
    private final OwnerLock lock;
    private final long maxBuffered;
    private final long lease;
    /** By their place in the stream, from their pull until the server has their outcome. */
    private final Map<Long, JetStreamDelivery> inHand = new ConcurrentHashMap<>();

    private final NavigableMap<Long, JetStreamDelivery> collected = new ConcurrentSkipListMap<>();
    /** Those that were handed back to come again later, as on full storage. */
    private final Set<Long> returning = ConcurrentHashMap.newKeySet();

    private boolean caughtUp;
    private long progressAt = System.nanoTime();
    private Duration pause = SHORTEST_PAUSE;
    private int batch = 1;
    private long newest;
    private long deliveries;

    private OwnedSource(NatsClient client, Topology topology, QueueSpec queue, OwnerLock lock) {
        super(client, topology, queue, true);
        this.client = client;
        this.topology = topology;
        lease = queue.lease().toNanos();
        this.names = Names.of(queue);
        this.lock = lock;
        maxBuffered = queue.limits().maxBuffered();
    }

    /** Null while another replica owns the queue. */
    static @Nullable OwnedSource tryOpen(NatsClient client, Topology topology, QueueSpec queue, String owner) {
        OwnerLock lock = new OwnerLock(client, queue, owner);
        OwnerLock.Result result = lock.tryTake();
        if (result == OwnerLock.Result.REFUSED) {
            return null;
        }
        if (result == OwnerLock.Result.TAKEN_OVER) {
            recallPending(client, topology.consumerOf(Names.of(queue)));
        }
        return new OwnedSource(client, topology, queue, lock);
    }

    @Override
    public Duration keepAlive() {
        Duration lease = lock.renew();
        // One whose lease has run out all the same is found so when it is settled.
        var unused = renew(List.copyOf(collected.values()));
        return lease;
    }

    @Override
    List<JetStreamDelivery> pullEvents(int max, Duration wait) {
        if (!caughtUp) {
            catchUp(wait);
        }
        if (!caughtUp) {
            return List.of();
        }
        return collected.isEmpty() ? inOrder(super.pullEvents(max, wait)) : takeCollected(max);
    }

    @Override
    public List<Delivery> settle(List<Settled> outcomes) {
        List<Delivery> lost = super.settle(outcomes);
        if (lost.isEmpty()) {
            outcomes.forEach(outcome -> forget((JetStreamDelivery) outcome.delivery()));
        }
        return lost;
    }

    @Override
    void handedBack(JetStreamDelivery event) {
        if (event.equals(inHand.get(event.sequence()))) {
            returning.add(event.sequence());
        }
    }

    @Override
    public void release(List<Delivery> unstarted) {
        super.release(unstarted);
        unstarted.forEach(event -> forget((JetStreamDelivery) event));
    }

    /** The lock is freed last, since the next owner recalls events only from one that has not. */
    @Override
    public void close() {
        try {
            release(List.copyOf(collected.values()));
            inHand.values().forEach(this::handBack);
            lock.free();
        } catch (RuntimeException e) {
            LOG.log(Level.DEBUG, "The queue is free once its lease has run out", e);
        } finally {
            super.close();
        }
    }

    /** A nak names only its event's place, and the server ignores one for an event that is not pending. */
    private static void recallPending(NatsClient client, ConsumerInfo info) {
        long first = info.getAckFloor().getStreamSequence() + 1;
        long last = info.getNumAckPending() == 0 ? 0 : info.getDelivered().getStreamSequence();
        for (long place = first;
                place <= last;
                place = place == first + MOST_RECALLED ? Math.max(place + 1, last - MOST_RECALLED) : place + 1) {
            client.publish(replySubject(info, place), null, null, NAK);
        }
    }

    private static String replySubject(ConsumerInfo info, long place) {
        return "$JS.ACK." + info.getStreamName() + "." + info.getName() + ".1." + place + "."
                + info.getDelivered().getConsumerSequence() + ".0.0";
    }

    /**
     * A server that was killed can forget an acknowledgement whose event it has removed. NATS 2.10 then counts that event as
     * pending for as long as an earlier one is in the stream.
     */
    private void acknowledgeRemoved(ConsumerInfo info) {
        for (long place : topology.removedFrom(info.getStreamName())) {
            if (place > info.getAckFloor().getStreamSequence() && place <= newest && !collected.containsKey(place)) {
                client.publish(replySubject(info, place), null, null, new byte[0]);
            }
        }
    }

    /** Pulls bring new events too while pending ones are missing, so they start small and grow only while they bring old ones. */
    private void catchUp(Duration wait) {
        long deadline = System.nanoTime() + (wait.isZero() ? DRAIN_PATIENCE : wait).toNanos();
        while (true) {
            ConsumerInfo info = topology.consumerOf(names);
            newest = info.getDelivered().getStreamSequence();
            deliveries = info.getDelivered().getConsumerSequence();
            long missing = info.getNumAckPending() - collected.size();
            caughtUp = missing <= 0;
            if (caughtUp) {
                return;
            }
            if (System.nanoTime() - progressAt > DRAIN_PATIENCE.toNanos() / 2) {
                acknowledgeRemoved(info);
                // Once a lease is enough, and a stream can have many gaps.
                progressAt = System.nanoTime() + lease;
            }
            if (System.nanoTime() - deadline > 0) {
                if (wait.isZero()) {
                    throw new TransportUnavailableException(
                            missing + " earlier events of " + names.queue() + " are still leased, or wait for a retry");
                }
                return;
            }
            List<JetStreamDelivery> pulled = super.pullEvents((int) Math.min(missing, batch), Duration.ZERO);
            for (JetStreamDelivery event : pulled) {
                collected.put(event.sequence(), event);
                inHand.put(event.sequence(), event);
            }
            if (!pulled.isEmpty() && pulled.stream().allMatch(event -> event.sequence() <= newest)) {
                batch = (int) Math.min(missing, 8L * batch);
                progressAt = System.nanoTime();
                pause = SHORTEST_PAUSE;
            } else {
                batch = 1;
                ServerCalls.pause(pause);
                pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
            }
        }
    }

    private List<JetStreamDelivery> takeCollected(int max) {
        List<JetStreamDelivery> taken = new ArrayList<>();
        for (long bytes = 0; taken.size() < max && bytes < maxBuffered && !collected.isEmpty(); ) {
            JetStreamDelivery next = collected.pollFirstEntry().getValue();
            bytes += next.body().length;
            taken.add(next);
        }
        return taken;
    }

    private List<JetStreamDelivery> inOrder(List<JetStreamDelivery> pulled) {
        List<JetStreamDelivery> fresh = new ArrayList<>(pulled.size());
        boolean complete = true;
        for (JetStreamDelivery event : pulled) {
            long place = event.sequence();
            complete &= event.consumerSequence() == ++deliveries;
            if (place > newest || returning.remove(place)) {
                newest = Math.max(newest, place);
                inHand.put(place, event);
                fresh.add(event);
            } else if (complete && !inHand.containsKey(place)) {
                // Its acknowledgement was lost. Running it again would put it behind its followers.
                acknowledgeAgain(event);
            }
        }
        if (!complete) {
            throw outOfOrder("went to another reader, or were lost on their way");
        }
        return fresh;
    }

    /** One that has come again already stays. */
    private void forget(JetStreamDelivery event) {
        inHand.remove(event.sequence(), event);
    }

    private TransportUnavailableException outOfOrder(String how) {
        return new TransportUnavailableException("Events of " + names.queue() + " " + how);
    }
}
