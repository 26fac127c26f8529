package dev.waybill.redis;

import static redis.clients.jedis.Protocol.Command.DEL;
import static redis.clients.jedis.Protocol.Command.SET;

import dev.waybill.MessagingException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Outgoing;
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
import java.util.function.Consumer;

/**
 * The requests that this replica wins. Every replica hears each one, and the first to delete its ticket runs it. A
 * replica tries only when it reads, so a busy one leaves them to the others.
 */
final class Requests implements Source {
    static final String TICKETS = "waybill:{tickets}:";

    private static final Logger LOG = System.getLogger(Requests.class.getName());

    private final Redis redis;
    private final Subscription heard;
    private final String pattern;
    private final ThrottledLog warnings = new ThrottledLog(LOG);

    Requests(Redis redis, Subscription heard, String pattern) {
        this.redis = redis;
        this.heard = heard;
        this.pattern = pattern;
    }

    static Command issueTicket(Outgoing request) {
        return Command.at(
                TICKETS,
                SET,
                TICKETS + request.id(),
                "",
                "PX",
                request.timeLeft().toMillis());
    }

    static Command takeTicket(String id) {
        return Command.at(TICKETS, DEL, TICKETS + id);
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

    /** Overflow is not the core's to answer, since another replica may run the request. */
    @Override
    public void divertOverflow(Consumer<Delivery> sink) {
        heard.divertOverflow(request -> warn("is left to other replicas, since this one's buffer is full"));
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
            String id = request.header(Wire.ID);
            if (id == null) {
                warn("is ignored, since without " + Wire.ID + " and a ticket every replica would run it");
            } else {
                bids.put(takeTicket(id), request);
            }
        }
        redis.run(List.copyOf(bids.keySet()));
        List<Delivery> won = new ArrayList<>();
        bids.forEach((bid, request) -> {
            try {
                if (bid.number() == 1) {
                    won.add(request);
                }
            } catch (MessagingException e) {
                warn("is not run here, since its ticket could not be taken: " + e.getMessage());
            }
        });
        return won;
    }

    private void warn(String fate) {
        warnings.warn(() -> "A request for '" + pattern + "' " + fate);
    }
}
