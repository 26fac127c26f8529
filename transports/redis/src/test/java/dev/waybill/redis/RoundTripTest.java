package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static redis.clients.jedis.Protocol.Command.XADD;

import dev.waybill.Headers;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Wire;
import dev.waybill.tck.app.AwkwardText;
import dev.waybill.tck.stub.Message;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.RedisOutputStream;

class RoundTripTest {
    @Property(seed = "1", tries = 300)
    void aFrameKeepsHeadersAndBody(
            @ForAll("headers") Map<String, String> headers, @ForAll("text") String id, @ForAll("bodies") byte[] body) {
        RedisMessage decoded = Frame.decode(
                Frame.encode(new Message(id, Outgoing.Kind.EVENT, Orders.CREATED, headers, body), Map.of()));

        assertHolds(decoded, Headers.of(headers).with(Wire.ID, id).with(Wire.CONTENT_TYPE, "text/plain"), body);
    }

    @Property(seed = "2", tries = 300)
    void anyBytesAreAFrameOrABarePayload(@ForAll("text") String afterTheMark) {
        String frame = "WAYBILL/1\n" + afterTheMark;

        RedisMessage decoded = Frame.decode(frame.getBytes(UTF_8));

        String body = new String(decoded.body(), UTF_8);
        if (body.equals(frame)) {
            assertThat(decoded.headerCount()).isZero();
        } else {
            assertThat(body).isEqualTo(frame.substring(frame.indexOf("\n\n") + 2));
        }
    }

    @Property(seed = "3", tries = 300)
    void aCopyOfAnEntryKeepsHeadersAndBody(
            @ForAll("headers") Map<String, String> headers, @ForAll("bodies") byte[] body) throws IOException {
        Command entry = Command.of(XADD, Wire.ATTEMPT, 2, Wire.REASON, "earlier");
        headers.forEach(entry::add);

        RedisMessage first = overTheWire(entry.add(RedisMessage.BODY, body));
        RedisMessage copy = overTheWire(first.copyInto(Command.of(XADD), Map.of(Wire.ATTEMPT, "3")));

        assertHolds(copy, Headers.of(headers).with(Wire.ATTEMPT, "3"), body);
    }

    @Provide
    Arbitrary<String> text() {
        return AwkwardText.with("%", "%0A", "%25", "0A", "\r\n", ":", "WAYBILL/1\n");
    }

    @Provide
    Arbitrary<Map<String, String>> headers() {
        Arbitrary<String> names = Arbitraries.oneOf(
                Arbitraries.just(RedisMessage.BODY),
                Arbitraries.strings().withChars("abz09-_.%").ofMinLength(1).ofMaxLength(8));
        return Arbitraries.maps(names, text()).ofMaxSize(8);
    }

    @Provide
    Arbitrary<byte[]> bodies() {
        return Arbitraries.oneOf(
                Arbitraries.bytes().array(byte[].class).ofMaxSize(64), text().map(text -> text.getBytes(UTF_8)));
    }

    private static void assertHolds(RedisMessage message, Headers headers, byte[] body) {
        assertThat(message.body()).isEqualTo(body);
        assertThat(message.headers()).isEqualTo(headers);
        headers.asMap()
                .forEach((name, value) -> assertThat(message.header(name)).isEqualTo(value));
        assertThat(message.headerCount()).isEqualTo(headers.asMap().size());
        assertThat(message.headerBytes()).isBetween(Wire.size(headers.asMap()), 3 * Wire.size(headers.asMap()));
    }

    /** A command is an array of strings, as an entry's fields are, but starts with its name. */
    private static RedisMessage overTheWire(Command fields) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        RedisOutputStream out = new RedisOutputStream(bytes);
        Protocol.sendCommand(out, fields.arguments());
        out.flush();
        ReplyStream in = new ReplyStream(new ByteArrayInputStream(bytes.toByteArray()), 16);
        int length = in.readArrayLength();
        in.readBulkString();
        return RedisMessage.ofEntry(length - 1, in::readBulkString);
    }
}
