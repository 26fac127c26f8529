package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.impl.AMQImpl;
import dev.waybill.Headers;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Wire;
import dev.waybill.tck.stub.Message;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** Headers through the client's own frame writer and reader. */
class HeaderPropertiesTest {
    private static final int FRAME_MAX = 128 * 1024;

    private final CopyFactory copies = new CopyFactory(new Rig().queue(), FRAME_MAX);

    @Property(seed = "21", tries = 200)
    void textHeadersArriveAsTheyWereSent(@ForAll("texts") Map<String, String> headers) throws IOException {
        Message sent = new Message(Outgoing.Kind.EVENT, "orders", headers, new byte[0]);

        AmqpMessage read = carried(Publication.of(sent, "waybill", FRAME_MAX).properties());

        assertThat(read.headers())
                .isEqualTo(Headers.of(headers).with(Wire.ID, sent.id()).with(Wire.CONTENT_TYPE, sent.contentType()));
        headers.forEach((name, value) -> assertThat(read.header(name)).isEqualTo(value));
        assertThat(read.headerCount()).isEqualTo(headers.size());
    }

    @Property(seed = "22", tries = 200)
    void typedHeadersSurviveARetryADeathAndAReplay(@ForAll("tables") Map<String, Object> table) throws IOException {
        AmqpMessage original = carried(with(table));

        AmqpMessage retried = carried(copies.retry(original, Map.of(Wire.ATTEMPT, "2"), Rig.RETRY_DELAY)
                .properties());
        AmqpMessage dead = carried(copies.dead(retried, Wire.deathHeaders(Rig.DEAD, 2, Instant.now()), Instant.now())
                .properties());
        AmqpMessage replayed = carried(copies.replay(dead).properties());

        assertThat(Wire.attempt(retried)).isEqualTo(2);
        assertThat(replayed.headers().asMap()).isEqualTo(original.headers().asMap());
        assertThat(Publication.frameSize(with(replayed.table()))).isEqualTo(Publication.frameSize(with(table)));
        assertThat(original.headerBytes())
                .isGreaterThanOrEqualTo(Wire.size(original.headers().asMap()));
    }

    @Property(seed = "23", tries = 200)
    void aCopyFitsItsFrameAndCountsWhatItDropped(
            @ForAll("tables") Map<String, Object> table, @ForAll @IntRange(min = 300, max = 1000) int frameMax)
            throws IOException {
        BasicProperties copy = new CopyFactory(new Rig().queue(), frameMax)
                .dead(carried(with(table)), Wire.deathHeaders(Rig.DEAD, 1, Instant.now()), Instant.now())
                .properties();

        assertThat(Publication.frameSize(copy)).isLessThanOrEqualTo(frameMax);
        assertThat(Wire.number(carried(copy).header(CopyFactory.DROPPED)).orElse(0))
                .isEqualTo(table.keySet().stream()
                        .filter(name -> !copy.getHeaders().containsKey(name))
                        .count());
    }

    @Property(seed = "24", tries = 200)
    void nestingOfAnyDepthIsReadAndLosesNoByte(
            @ForAll("tables") Map<String, Object> core, @ForAll @IntRange(max = 60) int depth) throws IOException {
        Object nested = core;
        for (int i = 0; i < depth; i++) {
            nested = i % 3 == 0 ? Map.of("in", nested) : List.of(i, nested);
        }
        BasicProperties sent = with(Map.of("deep", nested, "tenant", "acme"));

        AmqpMessage read = carried(sent);

        assertThat(read.header("tenant")).isEqualTo("acme");
        assertThat(Publication.frameSize(read.properties())).isEqualTo(Publication.frameSize(sent));
    }

    @Property(seed = "25", tries = 200)
    void aClippedPropertyFitsAndComesBackUnchanged(@ForAll("text") String text) {
        String clipped = Names.truncate(text.repeat(20));

        assertThat(clipped.getBytes(UTF_8))
                .hasSizeLessThanOrEqualTo(255)
                .asString(UTF_8)
                .isEqualTo(clipped);
    }

    @Provide
    Arbitrary<String> text() {
        return Arbitraries.of("a", "Z", " ", "\0", "\r\n", "é", "漢", "\ufffd", "😀")
                .list()
                .ofMaxSize(30)
                .map(parts -> String.join("", parts));
    }

    @Provide
    Arbitrary<Map<String, String>> texts() {
        return Arbitraries.maps(names(), text()).ofMaxSize(10);
    }

    @Provide
    Arbitrary<Map<String, Object>> tables() {
        Arbitrary<Object> plain = Arbitraries.oneOf(
                text(),
                Arbitraries.integers(),
                Arbitraries.longs(),
                Arbitraries.shorts(),
                Arbitraries.bytes(),
                Arbitraries.doubles(),
                Arbitraries.floats(),
                Arbitraries.of(true, false),
                Arbitraries.integers().map(cents -> BigDecimal.valueOf(cents, 2)),
                Arbitraries.integers().map(seconds -> Date.from(Instant.ofEpochSecond(seconds))),
                Arbitraries.bytes().array(byte[].class).ofMaxSize(200));
        Arbitrary<Object> values = Arbitraries.oneOf(
                plain,
                plain.list().ofMaxSize(4),
                Arbitraries.maps(names(), plain).ofMaxSize(4));
        return Arbitraries.maps(names(), values).ofMaxSize(10);
    }

    private static Arbitrary<String> names() {
        return Arbitraries.strings().withChars("abxyz019-_.é").ofMinLength(1).ofMaxLength(20);
    }

    private static BasicProperties with(Map<String, Object> table) {
        return new BasicProperties.Builder().headers(table).build();
    }

    private static AmqpMessage carried(BasicProperties properties) throws IOException {
        byte[] payload = properties.toFrame(1, 0).getPayload();
        HeaderRepair.apply(payload);
        return new AmqpMessage(
                (BasicProperties) AMQImpl.readContentHeaderFrom(new DataInputStream(new ByteArrayInputStream(payload))),
                new byte[0],
                null);
    }
}
