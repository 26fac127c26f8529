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
 * The requests that this replica wins. Every replica hears each one, and the first to delete its ticket runs it. A
 * replica tries only when it reads, so a busy one leaves them to the others.
 */
final class Requests implements Source {
    private static final Logger LOG = System.getLogger(Requests.class.getName());

    private final Redis redis;
    private final Subscription heard;
    private final RequestOverflow overflow;
    private final String channel;
    private final ThrottledLog missingIds = new ThrottledLog(LOG);
    private final ThrottledLog failures = new ThrottledLog(LOG);

    Requests(Redis redis, Subscription heard, RequestOverflow overflow, String channel) {
        this.redis = redis;
        this.heard = heard;
        this.overflow = overflow;
        this.channel = channel;
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        long end = System.nanoTime() + wait.toNanos();
        while (true) {
            List<Delivery> offered = heard.read(max, Duration.ofNanos(Math.max(0, end - System.nanoTime())));
            List<Delivery> won = win(offered);
            if (offered.isEmpty() || !won.isEmpty()) {
                return won;
            }
        }
    }

    @Override
    public void divertOverflow(Consumer<Delivery> sink) {
        heard.divertOverflow(
                request -> ticketId(request).ifPresent(id -> overflow.refuse(id, request.replyTo(), channel, sink)));
    }

    @Override
    public boolean takesAcks() {
        return heard.takesAcks();
    }

    @Override
    public void wake() {
        heard.wake();
    }

    @Override
    public List<Delivery> stopIntake() {
        return win(heard.stopIntake());
    }

    @Override
    public List<Delivery> settle(List<Settled> batch) {
        return heard.settle(batch);
    }

    @Override
    public void release(List<Delivery> unstarted) {
        heard.release(unstarted);
    }

    @Override
    public void close() {
        heard.close();
    }

    private List<Delivery> win(List<Delivery> offered) {
        Map<Command, Delivery> bids = new LinkedHashMap<>();
        for (Delivery request : offered) {
            ticketId(request).ifPresent(id -> bids.put(Tickets.take(id), request));
        }
        redis.run(List.copyOf(bids.keySet()));
        List<Delivery> won = new ArrayList<>();
        bids.forEach((bid, request) -> {
            try {
                if (bid.number() == 1) {
                    won.add(request);
                }
            } catch (MessagingException e) {
                failures.warn(() -> "A request on '" + channel
                        + "' is not run here, since its ticket could not be taken: " + e.getMessage());
            }
        });
        return won;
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
