package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.tck.broker.RedisServer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SentinelIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private RedisServer master;
    private RedisServer replica;
    private RedisServer sentinel;

    @BeforeEach
    void start() {
        master = rig.server("repl-diskless-sync-delay 0");
        replica = rig.server("replicaof 127.0.0.1 " + master.port());
        eventually().until(() -> replica.cli("INFO", "replication").contains("master_link_status:up"));
        sentinel = rig.own(RedisServer.startedSentinel(
                "requirepass watchword",
                "sentinel monitor orders 127.0.0.1 " + master.port() + " 1",
                "sentinel down-after-milliseconds orders 2000",
                "sentinel failover-timeout orders 5000"));
        eventually().until(() -> askSentinel("REPLICAS").contains("master-link-status\nok"));
    }

    @Test
    void anApplicationAndItsBacklogFollowAFailover() {
        Shop shop = shop("orders");
        shop.assertCarriesEventsAndRequests("before");
        shop.orders().created("broken");
        eventually()
                .until(() -> replica.cli("XLEN", Rig.STREAM + ":dead:billing").equals("1"));

        master.kill();

        eventually().until(() -> !shop.application().isReady());
        eventually().until(shop.application()::isReady);
        shop.assertCarriesEventsAndRequests("after");
        shop.assertRetriesDeadLettersAndReplays(() -> shop.orders().created("flaky"));
    }

    @Test
    void anApplicationLeavesAMasterThatWasReplacedWhileAlive() {
        Shop shop = shop("orders");

        askSentinel("FAILOVER");

        // The sentinel disconnects every client of the server that it promotes.
        eventually()
                .ignoreException(IllegalStateException.class)
                .until(() -> replica.cli("PUBSUB", "CHANNELS").contains(Orders.GET)
                        && shop.application().isReady());
        shop.assertCarriesEventsAndRequests("after");
    }

    @Test
    void aSentinelThatDoesNotKnowTheMasterIsPassedOver() {
        RedisServer ignorant = rig.own(RedisServer.startedSentinel("requirepass watchword"));

        shop(ignorant, "orders").assertCarriesEventsAndRequests("found");
    }

    @Test
    void aWrongOrMissingMasterNameIsExplained() {
        assertThatThrownBy(() -> shop("other")).hasStackTraceContaining("knows no master 'other'");
        assertThatThrownBy(() -> rig.shop(sentinel.url(), "transport.password", "watchword"))
                .hasStackTraceContaining("is a sentinel; set sentinel.master");
    }

    private Shop shop(String name) {
        RedisServer stopped = rig.own(new RedisServer());
        return shop(stopped, name);
    }

    private Shop shop(RedisServer firstSentinel, String name) {
        return rig.shop(
                firstSentinel.url() + ",127.0.0.1:" + sentinel.port(),
                "transport.sentinel.master",
                name,
                "transport.sentinel.password",
                "watchword");
    }

    private String askSentinel(String subcommand) {
        return sentinel.cli("--no-auth-warning", "-a", "watchword", "SENTINEL", subcommand, "orders");
    }
}
