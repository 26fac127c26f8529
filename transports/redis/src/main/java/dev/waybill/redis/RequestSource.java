package dev.waybill.redis;

import dev.waybill.MessagingException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Settled;
import dev.waybill.spi.Source;
import dev.waybill.spi.Subscription;
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Wire;
import java.lang.System.Logger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reads the requests that this replica is to run. Every replica receives each request, and the first to delete its ticket
 * runs it. A replica takes tickets only when the core reads, so a busy one leaves requests to the others.
 */
final class RequestSource implements Source {
    private static final Logger LOG = System.getLogger(RequestSource.class.getName());

    private final RedisClient redis;
    private final Subscription subscription;
    private final RequestOverflow overflow;
    private final String channel;
    private final ThrottledLog missingIds = new ThrottledLog(LOG);
    private final ThrottledLog failures = new ThrottledLog(LOG);

    RequestSource(RedisClient redis, Subscription subscription, RequestOverflow overflow, String channel) {
        this.redis = redis;
        this.subscription = subscription;
        this.overflow = overflow;
        this.channel = channel;
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        long end = System.nanoTime() + wait.toNanos();
        while (true) {
            List<Delivery> received = subscription.read(max, Duration.ofNanos(Math.max(0, end - System.nanoTime())));
            List<Delivery> taken = takeTickets(received);
            if (received.isEmpty() || !taken.isEmpty()) {
                return taken;
            }
        }
    }

    @Override
    public void divertOverflow(Consumer<Delivery> sink) {
        subscription.divertOverflow(
                request -> ticketId(request).ifPresent(id -> overflow.refuse(id, request.replyTo(), channel, sink)));
    }

    @Override
    public boolean takesAcks() {
        return subscription.takesAcks();
    }

    @Override
    public void wake() {
        subscription.wake();
    }

    @Override
    public List<Delivery> stopIntake() {
        return takeTickets(subscription.stopIntake());
    }

    @Override
    public List<Delivery> settle(List<Settled> batch) {
        return subscription.settle(batch);
    }

    @Override
    public void release(List<Delivery> unstarted) {
        subscription.release(unstarted);
    }

    @Override
    public void close() {
        subscription.close();
    }

    private List<Delivery> takeTickets(List<Delivery> received) {
        Map<Command, Delivery> attempts = new LinkedHashMap<>();
        for (Delivery request : received) {
            ticketId(request).ifPresent(id -> attempts.put(Tickets.take(id), request));
        }
        redis.run(List.copyOf(attempts.keySet()));
        List<Delivery> taken = new ArrayList<>();
        attempts.forEach((attempt, request) -> {
            try {
                if (attempt.number() == 1) {
                    taken.add(request);
                }
            } catch (MessagingException e) {
                failures.warn(() -> "A request on '" + channel
                        + "' is not run here, since its ticket could not be taken: " + e.getMessage());
            }
        });
        return taken;
    }

    private Optional<String> ticketId(Delivery request) {
        String id = request.header(Wire.ID);
        if (id == null) {
            missingIds.warn(() -> "A request on '" + channel + "' is ignored, since without " + Wire.ID
                    + " and a ticket every replica would run it");
        }
        return Optional.ofNullable(id);
    }
}
