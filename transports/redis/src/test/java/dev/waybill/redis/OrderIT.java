package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.broker.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.params.XReadGroupParams;

/** What order and broadcasts rely on in this broker. */
class OrderIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private final QueueSpec queue = Rig.queue("billing", Duration.ofMinutes(1), 1 << 20);
    private final String stream = QueueKeys.stream(queue.pattern());

    private void add(Jedis client, String... texts) {
        for (String text : texts) {
            client.xadd(stream, StreamEntryID.NEW_ENTRY, Map.of("body", text));
        }
    }

    private static List<String> read(Source source, int count) {
        List<String> texts = new ArrayList<>();
        Rig.eventually().until(() -> {
            source.read(10, Duration.ofMillis(50)).forEach(entry -> texts.add(new String(entry.body(), UTF_8)));
            return texts.size() >= count;
        });
        return texts;
    }

    @Test
    void entriesThatAFormerOwnerReadsAfterItsLossStillComeInTheirTurn() {
        RedisServer server = rig.server();
        Jedis client = rig.client(server);
        Transport transport = rig.transport(server.port());
        transport.declare(queue);
        ExclusiveSource former = transport.tryOwn(queue, "former");
        add(client, "0");
        assertThat(read(former, 1)).containsExactly("0");
        assertThat(transport.tryOwn(queue, "next")).isNull();
        client.del(stream + ":owner:billing");
        ExclusiveSource next = transport.tryOwn(queue, "next");
        assertThat(read(next, 1)).containsExactly("0");

        add(client, "1", "2");
        client.xreadGroup(
                "billing",
                "waybill:-0:60000",
                XReadGroupParams.xReadGroupParams().count(1),
                Map.of(stream, StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY));

        assertThat(read(next, 2)).containsExactly("1", "2");
        assertThatThrownBy(former::keepAlive).isInstanceOf(TransportUnavailableException.class);
    }

    @Test
    void aListenerThatHasLapsedIsRemovedAndHoldsBackNoTrimming() {
        RedisServer server = rig.server();
        Jedis client = rig.client(server);
        Transport transport = rig.transport(server.port());
        Source gone = transport.listen(queue);
        String group = client.xinfoGroups(stream).get(0).getName();
        ExclusiveSource live = (ExclusiveSource) transport.listen(queue);
        add(client, "0", "1");
        read(live, 2);
        live.keepAlive();
        assertThat(client.xlen(stream)).isEqualTo(2);

        client.hset(QueueKeys.groups(stream), group, "-1");
        live.keepAlive();

        assertThat(client.xlen(stream)).isZero();
        assertThatThrownBy(() -> gone.read(1, Duration.ZERO)).isInstanceOf(MessagingException.class);
        live.close();
        assertThat(client.keys("*")).isEmpty();
    }
}
