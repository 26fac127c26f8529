package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Transport;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.RedisServer;
import dev.waybill.tck.stub.Message;
import java.util.List;
import java.util.logging.Level;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Which settings of a server are refused, at the start and later. */
class StorageCheckIT {
    private static final String NO_INFO = "user default on nopass ~* &* +@all -info";

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aServerThatCanLoseEventsIsRefusedUnlessEachRiskIsAccepted() {
        String url = rig.server("appendonly no", "maxmemory-policy allkeys-lru").url();

        assertThatThrownBy(() -> rig.shop(url))
                .hasStackTraceContaining("set 'appendonly yes', or to accept that, require-persistence=false")
                .hasStackTraceContaining("set 'maxmemory-policy noeviction', or to accept that, allow-eviction=true");
        assertThatThrownBy(() -> rig.shop(url, "transport.require-persistence", false))
                .hasStackTraceContaining("may evict any key");
        assertThatThrownBy(() -> rig.shop(url, "transport.allow-eviction", true))
                .hasStackTraceContaining("keeps no append-only file");
        rig.shop(url, "transport.require-persistence", false, "transport.allow-eviction", true)
                .assertCarriesEventsAndRequests("risky");
    }

    @Test
    void withoutInfoTheSettingsAreReadAndOnlyAlwaysIsAccepted() {
        RedisServer server = rig.server(NO_INFO, "maxmemory-policy allkeys-lru");

        assertThatThrownBy(() -> rig.shop(server.url()))
                .hasStackTraceContaining("has 'appendfsync everysec'")
                .hasStackTraceContaining("'appendfsync always', or to accept that, require-persistence=false")
                .hasStackTraceContaining("may evict any key");

        server.cli("CONFIG", "SET", "appendfsync", "always", "maxmemory-policy", "noeviction");
        Shop shop = rig.shop(server.url());
        shop.assertCarriesEventsAndRequests("synced");

        server.cli("CONFIG", "SET", "appendfsync", "everysec");
        shop.awaitTrouble("has 'appendfsync everysec'");
    }

    @Test
    void aServerThatTellsNothingIsWarnedOfOnce() {
        LogCapture log = rig.own(new LogCapture());
        RedisServer server = rig.server("rename-command INFO \"\"", "rename-command CONFIG \"\"");

        rig.shop(server.url()).assertDoesEverything();

        assertThat(log.atLeast(Level.WARNING))
                .filteredOn(entry -> entry.contains("may lose confirmed events"))
                .singleElement()
                .asString()
                .contains("appendfsync always", "maxmemory-policy noeviction");
    }

    @Test
    void noEventIsConfirmedOnceTheFileIsSwitchedOff() {
        RedisServer server = rig.server();
        Transport transport = rig.transport(server.port());
        transport.declare(Rig.queue(Rig.GROUP, Rig.PATIENCE, 1 << 20));
        Message event = Message.event(Orders.CREATED, "unstored");

        server.cli("CONFIG", "SET", "appendonly", "no");
        transport.send(List.of(event));

        assertThat(event.awaitFailure()).isInstanceOf(TransportUnavailableException.class);
        assertThat(rig.lost).succeedsWithin(Rig.PATIENCE);
    }

    @Test
    void aFileThatIsSwitchedOnAgainCountsOnceItCanBeLoaded() {
        RedisServer server = rig.server();
        Shop shop = rig.shop(server.url());
        server.cli("BGREWRITEAOF");
        eventually().until(() -> server.cli("INFO", "persistence").contains("aof_rewrite_in_progress:0"));
        server.cli("CONFIG", "SET", "appendonly", "no");
        shop.awaitTrouble("keeps no append-only file");

        // The delay is in microseconds, for each key.
        server.cli("CONFIG", "SET", "rdb-key-save-delay", "100000000");
        server.cli("CONFIG", "SET", "appendonly", "yes");
        shop.awaitTrouble("still writing its first append-only file");

        server.cli("CONFIG", "SET", "appendonly", "no", "rdb-key-save-delay", "0");
        server.cli("CONFIG", "SET", "appendonly", "yes");
        eventually().until(shop.application()::isReady);
        shop.assertCarriesEventsAndRequests("stored");
    }

    @Test
    void anEvictionPolicyThatIsSetLaterIsNoticedAlsoWithoutPersistence() {
        RedisServer server = rig.server("appendonly no");
        Shop shop = rig.shop(server.url(), "transport.require-persistence", false);

        server.cli("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu");
        shop.awaitTrouble("may evict any key");

        server.cli("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
        eventually().until(shop.application()::isReady);
        shop.assertCarriesEventsAndRequests("safe");
    }
}
