package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.DeadLetter;
import dev.waybill.Settlement;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Policies that an operator or a hosted plan puts on all queues. */
class PolicyIT {
    private static final Duration LONG = Duration.ofHours(1);

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    @Tag("extended")
    void lettersAndRetriesOutliveAnExpiresPolicyAndTheReplicaThatStoredThem() throws Exception {
        assumeTrue(
                !rig.server.isAtLeast(4, 0) || rig.server.isAtLeast(4, 3), "4.0 to 4.2 need an expiry of ten minutes");
        rig.setPolicy("", "{\"expires\": 10000, \"delivery-limit\": 3}");
        QueueSpec queue = rig.retryingAfter(LONG);
        Transport survivor = rig.open(queue);
        Transport leaving = rig.open(queue);
        Source source = leaving.source(queue);
        rig.bare.fill(rig.work, 4);
        List<Delivery> read = Rig.read(source, 4);
        assertThat(survivor.source(queue).read(1, Duration.ofMillis(1))).isEmpty();
        Rig.settle(source, read.subList(0, 2), Rig.DEAD);
        Rig.settle(source, read.subList(2, 4), new Settlement.Retry(LONG));
        awaitExpiryOfAnUnusedQueue();

        leaving.close(Duration.ofSeconds(5));
        awaitExpiryOfAnUnusedQueue();
        awaitExpiryOfAnUnusedQueue();

        rig.bare.awaitReady(Names.waitQueue(queue, LONG), 2);
        assertThat(texts(survivor.deadLetters(queue).list(null, 10).letters())).containsExactly("0", "1");
    }

    @Test
    @Tag("extended")
    void whatTheBrokerDeadLettersOutlivesAnExpiresPolicy() throws Exception {
        assumeTrue(
                !rig.server.isAtLeast(4, 0) || rig.server.isAtLeast(4, 3), "4.0 to 4.2 need an expiry of ten minutes");
        rig.setPolicy("[.](dead|unused)", "{\"expires\": 10000}");
        Transport transport = rig.open(rig.queue());
        awaitExpiryOfAnUnusedQueue();
        awaitExpiryOfAnUnusedQueue();
        assertThat(rig.server.output()).doesNotContain("'" + rig.dead + "' in vhost '/': terminating");
        assertThat(transport.deadLetters(rig.queue()).count()).isZero();

        rig.bare.publish(
                "", rig.work, new BasicProperties.Builder().expiration("1").build(), "stale".getBytes(UTF_8));
        rig.bare.awaitReady(rig.dead, 1);
        awaitExpiryOfAnUnusedQueue();

        assertThat(texts(transport.deadLetters(rig.queue()).list(null, 10).letters()))
                .containsExactly("stale");
    }

    @Test
    void listingUsesUpNoDeliveryLimitAndChangesNoLetter() throws Exception {
        rig.setPolicy("", "{\"delivery-limit\": 3}");
        Transport transport = rig.open(rig.queue());
        rig.bare.publish(
                "", rig.work, new BasicProperties.Builder().expiration("1").build(), "stale".getBytes(UTF_8));
        rig.bare.awaitReady(rig.dead, 1);
        rig.bare.fill(rig.work, 20);
        Source source = transport.source(rig.queue());
        Rig.settle(source, Rig.read(source, 20), Rig.DEAD);
        DeadLetterStore store = transport.deadLetters(rig.queue());
        List<String> first = describe(store);
        assertThat(first).hasSize(21);

        for (int pass = 0; pass < 6; pass++) {
            assertThat(store.delete("0".repeat(32))).isFalse();
            assertThat(describe(store)).isEqualTo(first);
        }
    }

    @Test
    void aFullDeadQueueDropsNothingAndCanStillBeListed() throws Exception {
        Transport transport = rig.open(rig.queue());
        rig.bare.fill(rig.dead, 5);
        rig.setPolicy("[.]dead", "{\"max-length\": 2}");
        rig.bare.publish("", rig.work, "refused");
        Source source = transport.source(rig.queue());
        List<Delivery> read = Rig.read(source, 1);

        assertThatThrownBy(() -> Rig.settle(source, read, Rig.DEAD)).hasMessageContaining("max-length");

        source.close();
        assertThat(Rig.texts(Rig.read(transport.source(rig.queue()), 1))).containsExactly("refused");
        for (int pass = 0; pass < 6; pass++) {
            assertThat(texts(transport.deadLetters(rig.queue()).list(null, 10).letters()))
                    .containsExactlyInAnyOrderElementsOf(Rig.numbers(0, 5));
        }
    }

    @Test
    void aMessageTtlOnlyShortensARetry() {
        rig.setPolicy(":wait:[0-9]+", "{\"message-ttl\": 100}");
        Source source = rig.source(rig.retryingAfter(LONG));
        rig.bare.publish("", rig.work, "early");

        Rig.settle(source, Rig.read(source, 1), new Settlement.Retry(LONG));

        assertThat(Rig.read(source, 1).get(0).attempt()).isEqualTo(2);
    }

    @Test
    void anEventInAnAdoptedQueueLooksLikeACrashLoopBeforeTheDefaultLimitDropsIt() throws IOException {
        rig.bare.channel().queueDeclare(rig.work, true, false, false, Map.of("x-queue-type", "quorum"));
        rig.bare.publish("", rig.work, "poison");
        QueueSpec adopted =
                new QueueSpec(rig.group, List.of(rig.pattern), false, null, false, Rig.limits(1, 1 << 20), List.of());
        Transport transport = rig.open(adopted);
        int returns = 0;

        while (returns < adopted.limits().maxAttempts() + 20) {
            Source source = transport.source(adopted);
            returns = Rig.read(source, 1).get(0).returns();
            source.close();
        }

        assertThat(Rig.texts(Rig.read(transport.source(adopted), 1))).containsExactly("poison");
    }

    private void awaitExpiryOfAnUnusedQueue() throws IOException {
        String unused = rig.group + ".unused";
        rig.bare.channel().queueDeclare(unused, true, false, false, Map.of("x-queue-type", "quorum"));
        Rig.eventually().pollInterval(Duration.ofMillis(500)).until(() -> !rig.bare.exists(unused));
    }

    private static List<String> describe(DeadLetterStore store) {
        return store.list(null, 100).letters().stream()
                .map(letter -> letter.key() + letter.headers().asMap() + new String(letter.bytes(), UTF_8))
                .toList();
    }

    private static List<String> texts(List<DeadLetter> letters) {
        return letters.stream().map(letter -> new String(letter.bytes(), UTF_8)).toList();
    }
}
