package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Consumers;
import dev.waybill.tck.broker.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;

@Tag("extended")
class FootprintIT {
    private static final int EVENTS = 1_000_000;
    private static final long SLACK = 4 << 20;

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aMillionSettledEventsLeaveTheServerAsItWas() {
        RedisServer server = rig.server();
        Jedis bare = rig.client(server);
        Shop shop = rig.shop(server.url(), "queue.orders.shipped.autostart", false);
        long memoryBefore = figure(bare, "used_memory");
        Orders orders = shop.orders();
        String order = "x".repeat(200);

        for (int i = 1; i < EVENTS; i++) {
            orders.shipped(order);
        }
        assertThat(orders.shipped(order)).succeedsWithin(Rig.PATIENCE);
        assertThat(figure(bare, "used_memory")).isGreaterThan(memoryBefore + 200L * EVENTS);
        shop.application().get(Consumers.class).create(Orders.SHIPPED).start();
        eventually()
                .atMost(Duration.ofMinutes(3))
                .until(() -> shop.seen().shipped.get() == EVENTS);

        eventually().untilAsserted(() -> assertThat(figure(bare, "used_memory")).isLessThan(memoryBefore + SLACK));
        eventually().until(() -> bare.xlen(QueueKeys.stream(Orders.SHIPPED)) == 0);
        // The file is a log, which only a rewrite shrinks. Redis starts one when the log has doubled.
        eventually().until(() -> figure(bare, "aof_rewrite_in_progress") == 0);
        bare.bgrewriteaof();
        eventually()
                .untilAsserted(
                        () -> assertThat(figure(bare, "aof_current_size")).isLessThan(SLACK));
    }

    private static long figure(Jedis bare, String name) {
        return bare.info()
                .lines()
                .filter(line -> line.startsWith(name + ":"))
                .mapToLong(line -> Long.parseLong(line.substring(name.length() + 1)))
                .findFirst()
                .orElseThrow();
    }
}
