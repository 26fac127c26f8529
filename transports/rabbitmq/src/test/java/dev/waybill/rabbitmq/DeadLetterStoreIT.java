package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DeadLetterStoreIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void listingConsumesNothingAndKeepsKeysAndOrderHoweverOftenItRuns() throws Exception {
        DeadLetterStore store = storeOf(100);
        List<String> keys =
                store.list(null, 100).letters().stream().map(DeadLetter::key).toList();

        List<DeadLetter> paged = new ArrayList<>();
        String cursor = null;
        do {
            DeadLetterPage page = store.list(cursor, 4);
            paged.addAll(page.letters());
            cursor = page.next();
            assertThat(store.count()).isEqualTo(100);
        } while (cursor != null);

        assertThat(paged).extracting(DeadLetter::key).isEqualTo(keys).doesNotHaveDuplicates();
        assertThat(texts(paged)).isEqualTo(Rig.numbers(0, 100));
        assertThat(store.replayAll()).isEqualTo(100);
        assertThat(Rig.texts(Rig.read(rig.source(rig.queue()), 100))).isEqualTo(Rig.numbers(0, 100));
    }

    @Test
    void aScanOverSeveralChannelsRemovesItsOneLetterAndKeepsTheOrder() throws Exception {
        DeadLetterStore store = storeOf(16_000);
        List<String> expected = new ArrayList<>(Rig.numbers(0, 16_000));

        assertThat(store.delete(store.list(null, 1).letters().get(0).key())).isTrue();
        expected.remove("0");

        assertThat(store.replayAll()).isEqualTo(expected.size());
        assertThat(Rig.texts(Rig.drain(rig.source(rig.queue()), 1000))).isEqualTo(expected);
    }

    @Test
    void oneLetterIsReplayedOrDeletedByItsKey() throws Exception {
        DeadLetterStore store = storeOf(4);
        List<DeadLetter> letters = store.list(null, 10).letters();

        assertThat(store.replay(letters.get(1).key())).isTrue();
        assertThat(store.delete(letters.get(2).key())).isTrue();

        assertThat(store.replay(letters.get(2).key())).isFalse();
        assertThat(store.delete("nonsense")).isFalse();
        assertThatThrownBy(() -> store.list("nonsense", 1)).isInstanceOf(IllegalArgumentException.class);
        assertThat(texts(store.list(null, 10).letters())).containsExactly("0", "3");
        List<Delivery> replayed = rig.source(rig.queue()).read(10, Duration.ZERO);
        assertThat(Rig.texts(replayed)).containsExactly("1");
        assertThat(replayed.get(0).headers().asMap()).isEmpty();
        assertThat(store.deleteAll()).isEqualTo(2);
        assertThat(store.count()).isZero();
    }

    @Test
    void twoProcessesThatListAtOnceEachSeeEverything() throws Exception {
        List<DeadLetterStore> stores = List.of(storeOf(100), rig.open().deadLetters(rig.queue()));

        List<CompletableFuture<List<Integer>>> sizes = stores.stream()
                .map(store -> CompletableFuture.supplyAsync(
                        () -> Stream.generate(
                                        () -> store.list(null, 1000).letters().size())
                                .limit(5)
                                .toList(),
                        task -> new Thread(task).start()))
                .toList();

        assertThat(sizes)
                .allSatisfy(
                        each -> assertThat(each).succeedsWithin(Rig.PATIENCE).isEqualTo(Collections.nCopies(5, 100)));
    }

    @Test
    void anInterruptedReplayOfAHundredThousandLosesNone() throws Exception {
        int total = 100_000;
        QueueSpec queue = rig.queue(Rig.limits(5000, 64 << 20));
        Transport transport = rig.open(queue);
        DeadLetterStore store = transport.deadLetters(queue);
        rig.bare.fill(rig.dead, total);
        CompletableFuture<Long> first = new CompletableFuture<>();
        Thread replaying = new Thread(() -> first.completeAsync(store::replayAll, Runnable::run));
        replaying.start();
        Rig.eventually().until(() -> rig.bare.channel().messageCount(rig.work) > 1000);

        replaying.interrupt();

        assertThat(first)
                .failsWithin(Rig.PATIENCE)
                .withThrowableOfType(ExecutionException.class)
                .withMessageContaining("Interrupted");
        assertThat(store.replayAll()).isBetween(1L, total - 1L);
        assertThat(store.count()).isZero();
        Set<String> seen = new HashSet<>(Rig.texts(Rig.drain(transport.source(queue), 5000)));
        assertThat(seen.size()).isEqualTo(total);
    }

    @Test
    void whatTheBrokerDeadLettersIsListedAndReplayed() {
        DeadLetterStore store = rig.open(rig.queue()).deadLetters(rig.queue());
        Instant earliest = Instant.now().minusSeconds(5);
        rig.bare.publish(
                rig.exchange,
                rig.pattern,
                new BasicProperties.Builder()
                        .expiration("1")
                        .headers(Map.of("nested", List.of(new byte[] {'a'})))
                        .build(),
                "stale".getBytes(UTF_8));
        rig.bare.awaitReady(rig.dead, 1);

        DeadLetter letter = store.list(null, 10).letters().get(0);

        assertThat(letter.reason()).isEqualTo("expired");
        assertThat(letter.error()).contains("RabbitMQ");
        assertThat(letter.time()).isBetween(earliest, Instant.now());
        assertThat(store.replay(letter.key())).isTrue();
        assertThat(rig.bare.take(rig.work).getBody()).asString(UTF_8).isEqualTo("stale");
    }

    @Test
    void lettersEndWithTheirRetention() {
        QueueSpec queue =
                rig.queue(new QueueSpec.Limits(10, 1 << 20, Duration.ofSeconds(30), 5, null, Duration.ofMillis(200)));
        Source source = rig.source(queue);
        rig.bare.publish("", rig.work, "brief");

        Rig.settle(source, Rig.read(source, 1), Rig.DEAD);

        rig.bare.awaitReady(rig.dead, 0);
    }

    @Test
    void aCountWaitsForAScanThatHoldsSomeOfTheLetters() throws Exception {
        DeadLetterStore store = storeOf(100);
        DeadLetterStore other = rig.open().deadLetters(rig.queue());

        CompletableFuture<?> listing = CompletableFuture.runAsync(
                () -> IntStream.range(0, 10).forEach(pass -> store.list(null, 1)), task -> new Thread(task).start());

        do {
            assertThat(other.count()).isEqualTo(100);
            Thread.sleep(20);
        } while (!listing.isDone());
        assertThat(listing).isCompleted();
    }

    @Test
    void aLockThatOutlivedItsHolderIsPassedOverButALiveOneIsNot() throws Exception {
        DeadLetterStore store = storeOf(3);
        String lock = Names.lock(rig.dead);
        assertThat(rig.locks().tryClaim(lock, false)).isEqualTo(lock);
        assertThat(rig.locks().tryClaim(lock, true)).isNull();

        // A partition can keep the broker from removing the record of a queue that has ended.
        rig.server.ctl("eval", """
         {ok, Q} = rabbit_amqqueue:lookup(rabbit_misc:r(<<"/">>, queue, <<"%s">>)),
         rabbit_amqqueue:delete(Q, false, false, <<"test">>),
         rabbit_amqqueue:internal_declare(amqqueue:set_state(Q, live), false), ok.""".formatted(lock));

        assertThat(rig.locks().tryClaim(lock, false)).isNull();
        assertThat(texts(store.list(null, 10).letters())).containsExactly("0", "1", "2");
        assertThat(rig.locks().tryClaim(lock, true)).isEqualTo(lock + ":1");
        assertThat(rig.locks().tryClaim(lock, true)).isNull();
    }

    @Test
    void aScanThatTheBrokerLeavesWaitingFailsAlthoughLettersCanExpire() throws Exception {
        QueueSpec queue =
                rig.queue(new QueueSpec.Limits(10, 1 << 20, Duration.ofSeconds(30), 5, null, Duration.ofDays(1)));
        rig.open().deadLetters(queue).count();
        rig.bare.fill(rig.dead, 20);
        AmqpConnection connection = rig.connect();
        // Another consumer takes the letters between the count and the read, which looks the same as a stall.
        rig.sockets
                .get(0)
                .beforeWriteOf("waybill-0", () -> IntStream.range(0, 15).forEach(i -> rig.bare.take(rig.dead)));

        try (DeadLetterScan scan = new DeadLetterScan(connection, queue)) {
            assertThatThrownBy(() -> scan.forEachBatch(letters -> {}))
                    .isInstanceOf(TransportUnavailableException.class)
                    .hasMessageContaining("more dead letters");
        }
    }

    @Test
    void lettersThatGoDuringAScanDoNotFailIt() throws Exception {
        rig.open().deadLetters(rig.queue()).count();
        rig.bare.fill(rig.dead, 20);

        try (DeadLetterScan scan = new DeadLetterScan(rig.connect(), rig.queue())) {
            assertThat(scan.forEachBatch(letters -> rig.bare.channel().queuePurge(rig.dead)))
                    .isEqualTo(8);
        }
    }

    private DeadLetterStore storeOf(int count) throws Exception {
        Transport transport = rig.open(rig.queue());
        rig.bare.fill(rig.work, count);
        Source source = transport.source(rig.queue());
        for (int left = count; left > 0; left -= 100) {
            Rig.settle(source, Rig.read(source, Math.min(left, 100)), Rig.DEAD);
        }
        source.close();
        return transport.deadLetters(rig.queue());
    }

    private static List<String> texts(List<DeadLetter> letters) {
        return letters.stream().map(letter -> new String(letter.bytes(), UTF_8)).toList();
    }
}
