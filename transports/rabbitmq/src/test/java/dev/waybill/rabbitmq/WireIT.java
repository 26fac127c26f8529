package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.impl.Frame;
import dev.waybill.DeadLetter;
import dev.waybill.InvalidMessageException;
import dev.waybill.NoRouteException;
import dev.waybill.Settlement;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.spi.Wire;
import dev.waybill.tck.stub.Message;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WireIT {
    private static final Settlement RETRY = new Settlement.Retry(Rig.RETRY_DELAY);

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void anEventIsPersistentWithItsIdAndContentTypeAsProperties() {
        Message message = new Message(Outgoing.Kind.EVENT, rig.pattern, Map.of("tenant", "acme"), new byte[0]);

        rig.open(rig.queue()).send(List.of(message));

        BasicProperties seen = rig.bare.take(rig.work).getProps();
        assertThat(seen.getDeliveryMode()).isEqualTo(2);
        assertThat(seen.getMessageId()).isEqualTo(message.id());
        assertThat(seen.getContentType()).isEqualTo("text/plain");
        assertThat(seen.getHeaders()).containsKey("tenant").doesNotContainKeys(Wire.ID, Wire.CONTENT_TYPE);
    }

    @Test
    void aRequestExpiresWithItsCaller() {
        Message message = new Message(Outgoing.Kind.REQUEST, rig.pattern, Map.of(), new byte[0]);

        rig.open(rig.requestQueue()).send(List.of(message));

        BasicProperties seen = rig.bare.take("waybill." + rig.pattern).getProps();
        assertThat(seen.getExpiration()).isEqualTo("60000");
        assertThat(seen.getCorrelationId()).isEqualTo(message.id());
        assertThat(seen.getReplyTo()).startsWith("amq.rabbitmq.reply-to.");
    }

    @Test
    void whatTheBrokerCannotTakeFailsAloneInItsBatch() {
        List<Message> invalid = Stream.of(
                        Map.of("large", "x".repeat(rig.bare.frameMax())),
                        Map.of("n".repeat(256), ""),
                        Map.of("CC", "other"))
                .map(headers -> new Message(Outgoing.Kind.EVENT, rig.pattern, headers, new byte[0]))
                .toList();
        Message unroutable = Message.event("nobody", "lost");
        Message good = Message.event(rig.pattern, "good");

        rig.open(rig.queue()).send(List.of(invalid.get(0), invalid.get(1), invalid.get(2), unroutable, good));

        assertThat(invalid).extracting(Message::awaitFailure).hasOnlyElementsOfType(InvalidMessageException.class);
        assertThat(unroutable.awaitFailure()).isInstanceOf(NoRouteException.class);
        good.awaitConfirm();
    }

    @Test
    void copiesKeepTypedHeadersAndPropertiesButNotTheBrokersOwn() {
        Source source = rig.source(rig.queue());
        Date time = Date.from(Instant.parse("2020-01-02T03:04:05Z"));
        Map<String, Object> typed =
                Map.of("count", 7L, "price", new BigDecimal("1.50"), "at", time, "flags", List.of(true));
        Map<String, Object> headers = new HashMap<>(typed);
        headers.put("CC", List.of(rig.work));
        BasicProperties foreign = new BasicProperties.Builder()
                .headers(headers)
                .appId("shop")
                .correlationId("c1")
                .timestamp(time)
                .userId("guest")
                .expiration("600000")
                .build();
        rig.bare.publish(rig.exchange, rig.pattern, foreign, new byte[0]);

        Rig.settle(source, Rig.read(source, 1), RETRY);
        List<Delivery> retried = Rig.read(source, 1);
        assertThat(retried.get(0).headers().asMap())
                .isEqualTo(Map.of(
                        "count",
                        "7",
                        "price",
                        "1.50",
                        "at",
                        "2020-01-02T03:04:05Z",
                        "flags",
                        "[true]",
                        Wire.CORRELATION_ID,
                        "c1",
                        Wire.ATTEMPT,
                        "2"));
        Rig.settle(source, retried, Rig.DEAD);

        BasicProperties letter = rig.bare.take(rig.dead).getProps();
        assertThat(letter.getHeaders())
                .containsAllEntriesOf(typed)
                .doesNotContainKeys("CC", "x-death", "x-first-death-queue");
        assertThat(letter)
                .extracting(
                        BasicProperties::getAppId,
                        BasicProperties::getCorrelationId,
                        BasicProperties::getTimestamp,
                        BasicProperties::getUserId,
                        BasicProperties::getExpiration)
                .containsExactly("shop", "c1", time, null, null);
    }

    @Test
    void aMessageThatFillsItsHeaderFrameSurvivesARedeliveryAndBecomesADeadLetter() {
        Transport transport = rig.open(rig.queue());
        int room = rig.bare.frameMax() - Publication.frameSize(padded(0));
        rig.bare.publish("", rig.work, padded(room), "body".getBytes(UTF_8));
        Source source = transport.source(rig.queue());
        source.release(Rig.read(source, 1));

        List<Delivery> again = Rig.read(source, 1);
        assertThat(again.get(0).header("padding")).hasSize(room);
        Rig.settle(source, again, Rig.DEAD);

        DeadLetter letter =
                transport.deadLetters(rig.queue()).list(null, 1).letters().get(0);
        assertThat(letter.bytes()).asString(UTF_8).isEqualTo("body");
        assertThat(letter.headers().asMap()).containsEntry("tenant", "acme").containsEntry(CopyFactory.DROPPED, "1");
    }

    @Test
    void headersNestedDeeperThanTheClientReadsBreakNoConnection() {
        Source source = rig.source(rig.queue());
        Object deep = "core";
        for (int i = 0; i < 40; i++) {
            deep = i % 2 == 0
                    ? Map.of("in", deep)
                    : Arrays.asList(1, 2L, 3f, 4d, (short) 5, (byte) 6, true, null, BigDecimal.ONE, new byte[3], deep);
        }
        BasicProperties properties = new BasicProperties.Builder()
                .contentType("text/plain")
                .contentEncoding("identity")
                .headers(Map.of("deep", deep, "tenant", "acme"))
                .build();

        rig.bare.publish("", rig.work, properties, new byte[0]);

        Rig.settle(source, Rig.read(source, 1), RETRY);
        assertThat(Rig.read(source, 1).get(0).headers().asMap())
                .containsKey("deep")
                .containsEntry("tenant", "acme");
    }

    /** The specification's letter for a signed long, and the flag that announces more flags. */
    @ParameterizedTest
    @CsvSource({"L, 0", "l, 1"})
    void whatTheBrokerPassesOnButTheClientCannotReadBreaksNoConnection(char type, byte flags) throws IOException {
        // A classic queue adds no header, and so delivers the sender's own bytes.
        rig.bare.channel().queueDeclare(rig.work, true, false, false, Map.of("x-queue-type", "classic"));
        Source source = rig.source(new QueueSpec(
                rig.group, List.of(rig.pattern), false, rig.work, false, Rig.limits(1, 1 << 20), List.of()));
        BasicProperties foreign = new BasicProperties() {
            @Override
            public Frame toFrame(int channel, long bodySize) throws IOException {
                byte[] payload = new BasicProperties.Builder()
                        .headers(Map.of("n", -7L))
                        .build()
                        .toFrame(channel, bodySize)
                        .getPayload();
                payload[payload.length - 9] = (byte) type;
                payload[13] |= flags;
                Frame frame = new Frame(AMQP.FRAME_HEADER, channel);
                frame.getOutputStream().write(payload);
                return frame;
            }
        };

        rig.bare.publish("", rig.work, foreign, new byte[0]);

        assertThat(Rig.read(source, 1).get(0).header("n")).isEqualTo("-7");
    }

    @Test
    void aBodyOverTheClientsOwnLimitBreaksNoConnection() throws IOException {
        Source source = rig.source(rig.queue());
        // From 4.0 the broker's default is below the client's, and it keeps the value elsewhere.
        rig.server.ctl("eval", "persistent_term:put(max_message_size, 134217728).");

        rig.bare.publish("", rig.work, null, new byte[64 << 20]);

        assertThat(Rig.read(source, 1).get(0).body().length).isEqualTo(64 << 20);
        assertThat(rig.lost).isNotDone();
        rig.bare.channel().queueDelete(rig.work);
    }

    @Test
    void aReplyCannotBeAimedAtAQueueThatIsKnownToBeWaybills() {
        Source source = rig.open(rig.queue(), rig.requestQueue()).source(rig.requestQueue());
        rig.open(new QueueSpec("other", List.of(rig.pattern + "-x"), false, null, true, Rig.limits(1, 1), List.of()));
        List<String> targets = List.of(
                rig.work,
                "other." + rig.pattern + "-x",
                "other.orders.dead",
                "other.orders:wait:1000",
                "waybill.order.get",
                "",
                "my.replies");

        for (String target : targets) {
            rig.bare.publish(
                    rig.exchange,
                    rig.pattern,
                    new BasicProperties.Builder().replyTo(target).build(),
                    new byte[0]);
        }

        assertThat(Rig.read(source, targets.size()))
                .extracting(Delivery::replyTo)
                .containsExactly(null, null, null, null, null, null, new ReplyAddress("my.replies", null));
    }

    @Test
    void aUserWhoCannotLookForADeadQueueStillRepliesToNoEventQueue() {
        String user = "u" + rig.group;
        String own = "^(waybill[.]" + rig.pattern + "|" + rig.exchange + "|amq[.]default|allowed[.].*)$";
        rig.server.ctl("add_user", user, "test-only");
        rig.server.ctl("set_permissions", user, own, own, own);
        rig.open(rig.queue());
        Transport server =
                rig.open(new Settings(rig.server.url()).with("username", user).with("password", "test-only"));
        server.declare(rig.requestQueue());
        List<String> targets = List.of(rig.work, rig.work, "allowed.replies", "replies");

        targets.forEach(target -> rig.bare.publish(
                "",
                rig.requestQueue().name(),
                new BasicProperties.Builder().replyTo(target).build(),
                new byte[0]));

        assertThat(Rig.read(server.source(rig.requestQueue()), targets.size()))
                .extracting(Delivery::replyTo)
                .containsExactly(
                        null, null, new ReplyAddress("allowed.replies", null), new ReplyAddress("replies", null));
    }

    private static BasicProperties padded(int size) {
        return new BasicProperties.Builder()
                .headers(Map.of("tenant", "acme", "padding", "x".repeat(size)))
                .build();
    }
}
