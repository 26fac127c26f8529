package dev.waybill.redis;

import static redis.clients.jedis.Protocol.Command.DEL;
import static redis.clients.jedis.Protocol.Command.SET;

import dev.waybill.spi.Outgoing;
import java.util.List;

/** Commands for the key that a caller stores with each request. Only the replica that deletes it may answer the request. */
final class Tickets {
    static final String PREFIX = "waybill:{tickets}:";

    private Tickets() {}

    static Command issue(Outgoing request) {
        return Command.at(
                PREFIX, SET, PREFIX + request.id(), "", "PX", request.timeLeft().toMillis());
    }

    /** Its reply is 1 if it took the ticket. */
    static Command take(String id) {
        return Command.at(PREFIX, DEL, PREFIX + id);
    }

    /** Takes the ticket only if every other subscriber of the channel has refused too. Its reply is then 1. */
    static Command refuse(String id, String channel) {
        return Command.running(Script.REFUSE, List.of(PREFIX + id)).add(channel);
    }
}
