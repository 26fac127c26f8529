package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.PushSource;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.Source;
import dev.waybill.spi.Wire;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Level;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.params.SetParams;

/** Requests that find a replica's buffer full. */
class RequestOverflowIT {
    private static final String INBOX = "waybill:reply:mine";
    private static final long ROOM_FOR_ONE = 1;
    private static final long ROOM_FOR_ALL = 64 << 20;

    @RegisterExtension
    final Rig rig = new Rig();

    private final Queue<Delivery> overloaded = new ConcurrentLinkedQueue<>();
    private RedisServer server;
    private Jedis bare;

    @BeforeEach
    void start() {
        // The replicas get no more rights than the manual asks for.
        server = rig.server(ConnectionIT.USER.replace("shop on >s3cret", "default on nopass"));
        bare = rig.client(server);
    }

    @Test
    void aSourceOfRequestsTakesNoAcksAndDoesNotPush() {
        Source source = replica(ROOM_FOR_ALL);

        assertThat(source.takesAcks()).isFalse();
        assertThat(source).isNotInstanceOf(PushSource.class);
    }

    @Test
    void aBurstFarBeyondThePrefetchIsKeptWhileItFitsMaxBuffered() {
        Source source = replica(ROOM_FOR_ALL);
        List<String> ids = ids(5000);

        request(ids);

        assertThat(read(source, ids.size())).isEqualTo(ids);
        assertThat(overloaded).isEmpty();
    }

    @Test
    void aLoneReplicaTakesTheTicketAndPassesTheRequestOnWithoutItsBody() {
        Source source = replica(ROOM_FOR_ONE);

        request(List.of("kept", "refused"));

        eventually().until(() -> !overloaded.isEmpty());
        assertThat(overloaded).singleElement().satisfies(request -> {
            assertThat(request.replyTo()).isEqualTo(new ReplyAddress(INBOX, "refused"));
            assertThat(request.header(Wire.ID)).isEqualTo("refused");
            assertThat(request.body()).isEmpty();
        });
        assertThat(bare.exists(Tickets.PREFIX + "refused")).isFalse();
        assertThat(read(source, 1)).containsExactly("kept");
    }

    @Test
    void aRequestIsLeftToAReplicaThatHasRoom() {
        replica(ROOM_FOR_ONE);
        replica(ROOM_FOR_ONE);
        Source roomy = replica(ROOM_FOR_ALL);

        request(List.of("first", "second"));

        eventually().until(() -> bare.strlen(Tickets.PREFIX + "second") == 2);
        assertThat(bare.pttl(Tickets.PREFIX + "second")).isPositive();
        assertThat(read(roomy, 2)).containsExactly("first", "second");
        assertThat(overloaded).isEmpty();
    }

    @Test
    void whenAllReplicasAreFullExactlyOnePassesEachRequestOn() {
        IntStream.range(0, 3).forEach(i -> replica(ROOM_FOR_ONE));
        List<String> ids = ids(3000);

        request(List.of("kept"));
        request(ids);

        eventually().until(() -> overloaded.size() >= ids.size());
        assertThat(overloaded.stream().map(request -> request.header(Wire.ID)).sorted())
                .isEqualTo(ids.stream().sorted().toList());
        assertThat(bare.dbSize()).isOne();
    }

    @Test
    void aRequestWhoseTicketIsGoneIsNotPassedOn() {
        replica(ROOM_FOR_ONE);

        request(List.of("kept"));
        bare.publish(Orders.GET, frame("taken"));
        bare.publish(Orders.GET, "no id");
        request(List.of("last"));

        eventually().until(() -> !overloaded.isEmpty());
        assertThat(overloaded).map(request -> request.header(Wire.ID)).containsExactly("last");
        assertThat(bare.exists(Tickets.PREFIX + "taken")).isFalse();
    }

    @Test
    void stalledRefusalsHoldBoundedMemoryAndDoNotStallTheSubscriber() {
        LogCapture log = rig.own(new LogCapture());
        Source source = replica(ROOM_FOR_ONE);
        CompletableFuture<Void> resume = new CompletableFuture<>();
        rig.own(() -> resume.complete(null));
        source.divertOverflow(request -> {
            overloaded.add(request);
            resume.join();
        });
        request(List.of("kept", "stalled"));
        eventually().until(() -> !overloaded.isEmpty());
        String padding = "x".repeat(32 << 10);
        List<String> ids = ids((int) (RequestOverflow.MAX_WAITING_BYTES / padding.length()));

        ids.forEach(id -> request(List.of(id + padding)));

        eventually().until(() -> log.atLeast(Level.WARNING).stream().anyMatch(line -> line.contains("too fast")));
        resume.complete(null);
        eventually().until(() -> {
            request(List.of("later"));
            return overloaded.stream().anyMatch(request -> "later".equals(request.header(Wire.ID)));
        });
        assertThat(overloaded).hasSizeLessThan(ids.size());
    }

    private Source replica(long maxBuffered) {
        Source source = rig.transport(server.port()).source(Rig.requestQueue(maxBuffered));
        source.divertOverflow(overloaded::add);
        return source;
    }

    private void request(List<String> ids) {
        try (Pipeline pipeline = bare.pipelined()) {
            for (String id : ids) {
                pipeline.set(Tickets.PREFIX + id, "", SetParams.setParams().px(600_000));
                pipeline.publish(Orders.GET, frame(id));
            }
        }
    }

    private static String frame(String id) {
        return "WAYBILL/1\nwaybill-id:" + id + "\nwaybill-reply-to:" + INBOX + "\n\nbody";
    }

    private static List<String> ids(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }

    private static List<String> read(Source source, int count) {
        List<String> ids = new ArrayList<>();
        eventually().until(() -> {
            source.read(count - ids.size(), Duration.ZERO).forEach(request -> ids.add(request.header(Wire.ID)));
            return ids.size() == count;
        });
        return ids;
    }
}
