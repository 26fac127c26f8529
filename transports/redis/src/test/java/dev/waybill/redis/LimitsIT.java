package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.DeadLetters;
import dev.waybill.InvalidMessageException;
import dev.waybill.Reasons;
import dev.waybill.tck.broker.RedisServer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** Messages at and past the limits. */
class LimitsIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void entriesWithTooManyOrTooLargeHeadersBecomeDeadLettersAndStopNothing() {
        RedisServer server = rig.server();
        Jedis bare = rig.client(server);
        Shop shop = rig.shop(server.url());
        DeadLetters dead = shop.application().get(DeadLetters.class);

        add(bare, 257, 0, "one more");
        add(bare, 500_000, 0, "many more");
        add(bare, 1, 64 << 10, "a byte more");
        add(bare, 1, 8 << 20, "much more");
        add(bare, 256, 255, "at both limits");

        shop.awaitEvent("at both limits");
        eventually().until(() -> dead.count(Orders.CREATED) == 4);
        assertThat(dead.list(Orders.CREATED, 10).letters())
                .allMatch(letter -> letter.reason().equals(Reasons.TOO_LARGE))
                .map(letter -> new String(letter.bytes(), UTF_8))
                .containsExactly("one more", "many more", "a byte more", "much more");
        assertThat(dead.replayAll(Orders.CREATED)).isEqualTo(4);
        eventually().until(() -> dead.count(Orders.CREATED) == 4);
        assertThat(shop.seen().events).containsExactly("at both limits");
    }

    @Test
    void framesWithTooManyOrTooLargeHeadersAreUndeliverableAndStopNothing() {
        RedisServer server = rig.server();
        Jedis bare = rig.client(server);
        Shop shop = rig.shop(server.url(), "transport.type", "redis-pubsub");

        for (String block : List.of(
                "h:\n".repeat(257),
                ":\n".repeat(12_000_000),
                "h:" + "v".repeat(64 << 10) + "\n",
                "h:" + "v".repeat(24_000_000) + "\n")) {
            int before = shop.seen().events.size();
            bare.publish(Orders.CREATED, "WAYBILL/1\n" + block + "\nrefused");
            eventually().until(() -> shop.seen().events.size() > before);
        }
        bare.publish(
                Orders.CREATED, "WAYBILL/1\n" + ("h:" + "%0A".repeat(255) + "\n").repeat(256) + "\nat both limits");

        shop.awaitEvent("at both limits");
        assertThat(shop.seen().events).hasSize(5).containsOnly("undeliverable", "at both limits");
    }

    @Test
    void aFrameThatWouldMakeRedisDropItsSubscribersIsNotSent() {
        Shop shop = rig.shop(rig.server().url(), "transport.type", "redis-pubsub", "queue.max-message-size", "32MiB");

        assertThatThrownBy(() -> shop.orders().get("x".repeat(30 << 20))).isInstanceOf(InvalidMessageException.class);
        shop.orders().shipped("x".repeat(Frame.MAX_BYTES - 1024));

        eventually().until(() -> shop.seen().shipped.get() == 1);
    }

    private static void add(Jedis bare, int headers, int valueBytes, String body) {
        List<String> words = new ArrayList<>(List.of(Rig.STREAM, "*"));
        Collections.nCopies(headers, List.of("h", "v".repeat(valueBytes))).forEach(words::addAll);
        words.addAll(List.of("body", body));
        bare.sendCommand(Protocol.Command.XADD, words.toArray(String[]::new));
    }
}
