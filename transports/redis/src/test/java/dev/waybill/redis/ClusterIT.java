package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.NoRouteException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Wire;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.RedisServer;
import dev.waybill.tck.stub.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.util.JedisClusterCRC16;

class ClusterIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private final List<RedisServer> nodes = new ArrayList<>();

    @BeforeEach
    void start() {
        int[] firstSlots = {0, 5461, 10922, 16384};
        for (int i = 0; i < 3; i++) {
            String bus = Integer.toString(Loopback.freePort());
            RedisServer node = rig.server("cluster-enabled yes", "cluster-port " + bus);
            node.cli("CLUSTER", "SET-CONFIG-EPOCH", Integer.toString(i + 1));
            node.cli(
                    "CLUSTER",
                    "ADDSLOTSRANGE",
                    Integer.toString(firstSlots[i]),
                    Integer.toString(firstSlots[i + 1] - 1));
            nodes.forEach(other -> other.cli("CLUSTER", "MEET", Loopback.HOST, Integer.toString(node.port()), bus));
            nodes.add(node);
        }
        eventually()
                .until(() -> nodes.stream()
                        .allMatch(node -> node.cli("CLUSTER", "INFO").contains("cluster_state:ok")));
    }

    @Test
    void eventsRetriesDeadLettersAndRequestsWorkFromAnyNode() {
        Shop server = rig.shop(nodes.get(0).url());
        server.assertDoesEverything();
        Shop second = rig.shop(nodes.get(1).url(), "consume", Orders.GET);
        Orders caller = rig.shop(nodes.get(2).url(), "consume", Orders.SHIPPED).orders();
        List<String> texts = IntStream.range(0, 50).mapToObj(i -> "q" + i).toList();
        server.seen().requests.clear();

        texts.forEach(text -> assertThat(caller.get(text)).isEqualTo("found " + text));
        server.application().close();
        second.application().close();

        assertThat(List.of(server, second))
                .flatMap(shop -> shop.seen().requests)
                .containsExactlyInAnyOrderElementsOf(texts);
        assertThatThrownBy(() -> caller.get("anyone?")).isInstanceOf(NoRouteException.class);
    }

    @Test
    void theLastFullReplicaRefusesARequestWhicheverNodesTheReplicasName() {
        List<Delivery> overloaded = new CopyOnWriteArrayList<>();
        nodes.forEach(
                node -> rig.transport(node.port()).source(Rig.requestQueue(1)).divertOverflow(overloaded::add));

        rig.transport(nodes.get(0).port())
                .send(Stream.of("kept", "refused")
                        .<Outgoing>map(id -> new Message(id, Outgoing.Kind.REQUEST, Orders.GET, Map.of(), new byte[0]))
                        .toList());

        eventually().until(() -> !overloaded.isEmpty());
        assertThat(overloaded).map(request -> request.header(Wire.ID)).containsExactly("refused");
    }

    @Test
    void adoptedStreamsAndPlainPublishersWorkOnEveryNode() {
        rig.shop(nodes.get(0).url(), "queue.orders.created.address", "legacy")
                .assertRetriesDeadLettersAndReplays(() -> List.of("flaky", "broken")
                        .forEach(body -> nodes.get(0).cli("-c", "XADD", "legacy", "*", "body", body)));
        Shop listener = rig.shop(nodes.get(0).url(), "transport.type", "redis-pubsub");

        nodes.forEach(node -> node.cli("PUBLISH", Orders.CREATED, node.url()));

        nodes.forEach(node -> listener.awaitEvent(node.url()));
    }

    @Test
    void anApplicationFollowsItsStreamAndItsTicketsToOtherNodes() {
        Shop shop = rig.shop(nodes.get(0).url());
        shop.assertCarriesEventsAndRequests("before");

        move(Rig.STREAM, () -> shop.orders().created("halfway"));
        shop.awaitEvent("halfway");
        shop.assertCarriesEventsAndRequests("moved");
        RedisServer hub = move(Tickets.PREFIX, () -> {});

        eventually()
                .until(() -> hub.cli("PUBSUB", "CHANNELS").contains(Orders.GET)
                        && shop.application().isReady());
        shop.assertDoesEverything();
    }

    /** Migrates a key's slot to the next node, and does something once the keys are there but the slot is not. */
    private RedisServer move(String key, Runnable halfway) {
        int number = JedisClusterCRC16.getSlot(key);
        String slot = Integer.toString(number);
        RedisServer from = nodes.get(number / 5461);
        RedisServer to = nodes.get((number / 5461 + 1) % 3);
        String toId = to.cli("CLUSTER", "MYID");
        to.cli("CLUSTER", "SETSLOT", slot, "IMPORTING", from.cli("CLUSTER", "MYID"));
        from.cli("CLUSTER", "SETSLOT", slot, "MIGRATING", toId);
        for (String each :
                from.cli("CLUSTER", "GETKEYSINSLOT", slot, "100").lines().toList()) {
            from.cli("MIGRATE", Loopback.HOST, Integer.toString(to.port()), each, "0", "5000");
        }
        halfway.run();
        to.cli("CLUSTER", "SETSLOT", slot, "NODE", toId);
        from.cli("CLUSTER", "SETSLOT", slot, "NODE", toId);
        return to;
    }
}
