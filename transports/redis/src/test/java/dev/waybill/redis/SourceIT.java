package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.Reasons;
import dev.waybill.Settlement;
import dev.waybill.TransportUnavailableException;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.broker.RedisServer;
import dev.waybill.tck.broker.TcpProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.params.XPendingParams;

/** Leases, trimming and clean-up, driven through the SPI. */
class SourceIT {
    private static final Duration LONG = Duration.ofMinutes(10);
    private static final Duration SHORT = Duration.ofMillis(200);
    private static final Settlement.Dead DEAD = new Settlement.Dead(Reasons.PERMANENT_FAILURE, "on purpose");

    @RegisterExtension
    final Rig rig = new Rig();

    private RedisServer server;
    private Jedis bare;
    private Transport transport;

    @BeforeEach
    void connect() {
        server = rig.server();
        bare = rig.client(server);
        transport = rig.transport(server.port());
    }

    @Test
    void aHolderThatLostItsLeaseCanDoNothing() {
        Source late = source(Rig.GROUP, SHORT);
        Source heir = source(Rig.GROUP, SHORT);
        add("a");
        List<Delivery> stale = read(late, 1);
        List<Delivery> taken = read(heir, 1);

        assertThat(taken).extracting(Delivery::attempt, Delivery::returns).containsExactly(tuple(2, 1));
        assertThat(late.renew(stale)).isEqualTo(stale);
        late.release(stale);
        for (Settlement settlement : List.of(Settlement.ACK, new Settlement.Retry(SHORT), DEAD)) {
            assertThat(settle(late, stale, settlement)).isEqualTo(stale);
        }
        assertThat(bare.xlen(Rig.STREAM + ":retry:billing") + bare.xlen(Rig.STREAM + ":dead:billing"))
                .isZero();
        assertThat(settle(heir, taken, DEAD)).isEmpty();
        assertThat(bare.xlen(Rig.STREAM + ":dead:billing")).isOne();
    }

    @Test
    void eachEntryIsHeldForItsHoldersLeaseWhateverTheClaimers() {
        Source patient = source(Rig.GROUP, LONG);
        Source hasty = source(Rig.GROUP, SHORT);
        add("long", "short", "shorter");
        List<Delivery> running = read(patient, 1);
        read(hasty, 2);

        assertThat(texts(read(source(Rig.GROUP, Duration.ofMillis(1)), 1))).containsExactly("short");
        assertThat(texts(read(patient, 2))).containsExactlyInAnyOrder("short", "shorter");

        assertThat(hasty.read(10, SHORT.multipliedBy(3))).isEmpty();
        assertThat(patient.renew(running)).isEmpty();
    }

    @Test
    void aReplicaThatStatesNoLeaseKeepsItsEntriesWhileItIsConnected() {
        Source hasty = source(Rig.GROUP, SHORT);
        add("running");
        Jedis inbox = rig.client(server);
        inbox.sendCommand(Protocol.Command.SUBSCRIBE, "waybill:reply:" + UUID.randomUUID());
        server.cli("XREADGROUP", "GROUP", Rig.GROUP, "waybill:" + UUID.randomUUID(), "STREAMS", Rig.STREAM, ">");

        assertThat(hasty.read(1, SHORT.multipliedBy(5))).isEmpty();

        inbox.close();
        assertThat(texts(read(hasty, 1))).containsExactly("running");
    }

    @Test
    void lapsedEntriesOfSeveralHoldersComeBackInOrder() {
        Duration brief = Duration.ofMillis(1);
        source(Rig.GROUP, brief);
        String[] bodies = IntStream.range(0, 12).mapToObj(Integer::toString).toArray(String[]::new);
        add(bodies);
        for (int i = 0; i < bodies.length; i++) {
            server.cli("XREADGROUP", "GROUP", Rig.GROUP, "plain-" + i % 3, "COUNT", "1", "STREAMS", Rig.STREAM, ">");
        }
        eventually()
                .until(() -> bare.xpending(Rig.STREAM, Rig.GROUP, new XPendingParams("-", "+", 100).idle(1))
                                .size()
                        == bodies.length);

        assertThat(texts(source(Rig.GROUP, brief).read(100, Duration.ZERO))).containsExactly(bodies);
    }

    @Test
    void anOldDeliveryCannotSettleWhatItsOwnSourceHasClaimedAgain() {
        Source source = source(Rig.GROUP, SHORT);
        add("a");
        List<Delivery> first = read(source, 1);
        List<Delivery> second = read(source, 1);

        assertThat(settle(source, first, Settlement.ACK)).isEqualTo(first);
        assertThat(settle(source, second, Settlement.ACK)).isEmpty();
    }

    @Test
    void aRepeatedSettlementOrALateRenewalChangesNothing() {
        Source source = source(Rig.GROUP, LONG);
        add("a");
        List<Delivery> held = read(source, 1);

        assertThat(settle(source, held, new Settlement.Retry(LONG))).isEmpty();
        assertThat(settle(source, held, new Settlement.Retry(LONG))).isEqualTo(held);
        assertThat(source.renew(held)).isEqualTo(held);
        assertThat(bare.xlen(Rig.STREAM + ":retry:billing")).isOne();
        assertThat(bare.xpending(Rig.STREAM, Rig.GROUP).getTotal()).isZero();
    }

    @Test
    void anUnknownSettlementIsRefusedAndNotTakenForAnAcknowledgement() {
        Source source = source(Rig.GROUP, LONG);
        add("a");
        List<Delivery> held = read(source, 1);

        // Settlement is sealed, so null stands in for a kind that is added later.
        assertThatThrownBy(() -> settle(source, held, null)).isInstanceOf(TransportUnsupportedException.class);

        assertThat(bare.xpending(Rig.STREAM, Rig.GROUP).getTotal()).isOne();
    }

    @Test
    void releasedEntriesComeBackFirstInOrderAndUncounted() {
        Source first = source(Rig.GROUP, LONG);
        add("a", "b", "c", "d");
        first.release(read(first, 3));

        List<Delivery> again = read(source(Rig.GROUP, LONG), 4);

        assertThat(texts(again)).containsExactly("a", "b", "c", "d");
        assertThat(again).extracting(Delivery::attempt).containsOnly(1);
    }

    @Test
    void aReadKeepsLittleMoreThanMaxBufferedAndTheRestStaysInOrder() {
        QueueSpec queue = Rig.queue(Rig.GROUP, LONG, 2500);
        transport.declare(queue);
        Source source = transport.source(queue);
        String[] large =
                IntStream.range(0, 7).mapToObj(i -> i + "x".repeat(1000)).toArray(String[]::new);
        add(large);

        List<List<Delivery>> reads =
                Stream.generate(() -> source.read(100, Duration.ZERO)).limit(3).toList();

        assertThat(reads).map(List::size).containsExactly(3, 3, 1);
        assertThat(reads).flatMap(SourceIT::texts).containsExactly(large);
    }

    @Test
    void trimmingSparesWhatAnyGroupHoldsOrHasNotRead() {
        Source fast = source("fast", LONG);
        Source slow = source("slow", LONG);
        add("a", "b", "c", "d", "e");
        settle(fast, read(fast, 5), Settlement.ACK);
        assertThat(lengthAfterPollBy(fast)).isEqualTo(5);

        List<Delivery> held = read(slow, 3);
        settle(slow, List.of(held.get(0), held.get(2)), Settlement.ACK);
        assertThat(lengthAfterPollBy(fast)).isEqualTo(4);

        settle(slow, List.of(held.get(1)), new Settlement.Retry(Duration.ofMillis(1)));
        assertThat(lengthAfterPollBy(fast)).isEqualTo(2);

        List<Delivery> rest = read(slow, 3);
        assertThat(texts(rest)).containsExactlyInAnyOrder("b", "d", "e");
        settle(slow, rest, Settlement.ACK);
        assertThat(lengthAfterPollBy(fast)).isZero();
        assertThat(bare.xlen(Rig.STREAM + ":retry:slow")).isZero();
    }

    @Test
    void aDepartedConsumerIsRemovedOnlyAfterItsEntriesHaveMoved() {
        Source departed = source(Rig.GROUP, SHORT);
        add("a", "b", "c");
        read(departed, 3);
        departed.close();
        String name = bare.xinfoConsumers2(Rig.STREAM, Rig.GROUP).get(0).getName();
        bare.xgroupCreateConsumer(Rig.STREAM, Rig.GROUP, "plain-client");
        Source heir = source(Rig.GROUP, SHORT);

        List<String> inherited = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            List<Delivery> one = read(heir, 1);
            inherited.addAll(texts(one));
            settle(heir, one, Settlement.ACK);
        }

        assertThat(inherited).containsExactly("a", "b", "c");
        eventually().untilAsserted(() -> {
            heir.read(1, Duration.ZERO);
            assertThat(bare.xinfoConsumers2(Rig.STREAM, Rig.GROUP))
                    .map(consumer -> consumer.getName())
                    .contains("plain-client")
                    .doesNotContain(name);
        });
    }

    @Test
    void aNewGroupStartsAtTheEndOfAStreamThatOthersRead() {
        source("old", LONG);
        add("before");
        Source fresh = source("fresh", LONG);
        add("after");

        assertThat(texts(fresh.read(10, Duration.ZERO))).containsExactly("after");
    }

    @Test
    void anEntryWithMoreFieldsThanLuaCanPassStillBecomesADeadLetter() {
        Source source = source(Rig.GROUP, LONG);
        Map<String, String> fields = new HashMap<>(Map.of("body", "wide"));
        IntStream.range(0, 10_000).forEach(i -> fields.put("h" + i, ""));
        bare.xadd(Rig.STREAM, StreamEntryID.NEW_ENTRY, fields);

        assertThat(settle(source, read(source, 1), DEAD)).isEmpty();

        DeadLetterStore dead = transport.deadLetters(Rig.queue(Rig.GROUP, LONG, 1 << 20));
        assertThat(dead.list(null, 1).letters().get(0).bytes()).asString(UTF_8).isEqualTo("wide");
    }

    @Test
    void aServerThatIsOutOfMemoryStillLetsItsQueuesDrain() {
        source(Rig.GROUP, LONG);
        add("a", "b");
        bare.configSet("maxmemory", "1");
        Source source = source(Rig.GROUP, LONG);
        List<Delivery> held = read(source, 2);

        assertThat(settle(source, held.subList(0, 1), Settlement.ACK)).isEmpty();
        assertThat(settle(source, held.subList(1, 2), DEAD)).isEmpty();
        assertThat(lengthAfterPollBy(source)).isZero();
    }

    @Test
    void aSilentLinkEndsABlockedReadAndClosingLeavesNoThread() {
        TcpProxy proxy = rig.own(TcpProxy.to(server.port()));
        Transport proxied = rig.transport(proxy.port());
        QueueSpec queue = Rig.queue(Rig.GROUP, LONG, 1 << 20);
        proxied.declare(queue);
        Source source = proxied.source(queue);
        CompletableFuture<?> read =
                CompletableFuture.runAsync(() -> source.read(1, LONG), task -> new Thread(task).start());
        eventually().until(() -> bare.info("clients").contains("blocked_clients:1"));

        proxy.silence();

        assertThat(read)
                .failsWithin(Duration.ofSeconds(15))
                .withThrowableThat()
                .withCauseInstanceOf(TransportUnavailableException.class);
        assertThat(rig.lost).succeedsWithin(Duration.ofSeconds(15));
        proxied.close(Duration.ZERO);
        transport.close(Duration.ZERO);
        assertThat(rig.threads).isNotEmpty().noneMatch(Thread::isAlive);
        eventually().until(() -> bare.pubsubChannels().size() == 1);
    }

    private Source source(String group, Duration lease) {
        QueueSpec queue = Rig.queue(group, lease, 1 << 20);
        transport.declare(queue);
        return transport.source(queue);
    }

    private void add(String... bodies) {
        for (String body : bodies) {
            bare.xadd(Rig.STREAM, StreamEntryID.NEW_ENTRY, Map.of("body", body));
        }
    }

    private long lengthAfterPollBy(Source source) {
        assertThat(source.read(1, Duration.ZERO)).isEmpty();
        return bare.xlen(Rig.STREAM);
    }

    private static List<Delivery> read(Source source, int count) {
        List<Delivery> read = new ArrayList<>();
        eventually().until(() -> {
            read.addAll(source.read(count - read.size(), Duration.ZERO));
            return read.size() == count;
        });
        return read;
    }

    private static List<Delivery> settle(Source source, List<Delivery> held, Settlement settlement) {
        return source.settle(
                held.stream().map(each -> new Settled(each, settlement)).toList());
    }

    private static List<String> texts(List<Delivery> deliveries) {
        return deliveries.stream().map(each -> new String(each.body(), UTF_8)).toList();
    }
}
