package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nats.client.impl.Headers;
import io.nats.client.support.IncomingHeadersProcessor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class HeaderRoundTripTest {
    @Property(seed = "1", tries = 300)
    void whatWaybillSendsIsReadBackHoweverItIsCutUp(
            @ForAll("headers") Map<String, String> sent,
            @ForAll byte[] body,
            @ForAll @IntRange(min = 1, max = 99) int step)
            throws IOException {
        Headers headers = new Headers();
        sent.forEach((name, value) -> headers.put(name, HeaderText.encode(value)));

        assertThat(received(headers.getSerialized(), body, step)).isEqualTo(sent);
    }

    @Property(seed = "2", tries = 300)
    void rawUtf8FromAnotherClientIsReadBack(@ForAll("text") String text, @ForAll byte[] body) throws IOException {
        String value = "<" + text.replaceAll("[\r\n]", "") + ">";

        assertThat(received(("NATS/1.0\r\nname: " + value + "\r\n\r\n").getBytes(UTF_8), body, 7))
                .isEqualTo(Map.of("name", value));
    }

    @Property(seed = "3", tries = 300)
    void aReplyAddressIsOneLiteralInbox(@ForAll("text") String before, @ForAll("text") String after) {
        for (String subject : List.of("_INBOX." + after, before + "_INBOX." + after, before)) {
            assertThat(new ReplySubjects("_INBOX", List.of()).address(subject) != null)
                    .isEqualTo(subject.matches("(_INBOX|_R_\\.)[!-~&&[^*>]]*"));
        }
    }

    @Provide
    Arbitrary<String> text() {
        Arbitrary<String> awkward =
                Arbitraries.of(" ", "\t", "\r\n", ":", "=?UTF-8?B?", "?=", "QQ==", "*", ">", "\0", "\u007f");
        Arbitrary<String> any = Arbitraries.integers()
                .between(0, Character.MAX_CODE_POINT)
                .filter(point -> Character.getType(point) != Character.SURROGATE)
                .map(Character::toString);
        return Arbitraries.oneOf(awkward, any, Arbitraries.strings().alpha().ofMaxLength(5))
                .list()
                .ofMaxSize(6)
                .map(parts -> String.join("", parts));
    }

    @Provide
    Arbitrary<Map<String, String>> headers() {
        Arbitrary<String> names =
                Arbitraries.strings().withChars("abc019-_.").ofMinLength(1).ofMaxLength(8);
        return Arbitraries.maps(names, text()).ofMaxSize(6);
    }

    /** Takes one frame through the repair and the client's parser, and checks its sizes and its body. */
    private static Map<String, String> received(byte[] header, byte[] body, int step) throws IOException {
        var frame = new ByteArrayOutputStream();
        frame.write(("HMSG a 1 reply " + header.length + " " + (header.length + body.length) + "\r\n").getBytes(UTF_8));
        frame.write(header);
        frame.write(body);
        frame.write("\r\n".getBytes(UTF_8));
        HeaderRepair repair = new HeaderRepair(new ByteArrayInputStream(frame.toByteArray()));
        InputStream in = new InputStream() {
            @Override
            public int read() throws IOException {
                return readNBytes(1)[0] & 0xFF;
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                return repair.read(target, offset, Math.min(length, step));
            }
        };
        String[] words = Sieve.line(in).strip().split(" ", -1);
        byte[] block = in.readNBytes(Integer.parseInt(words[4]));
        assertThat(in.readNBytes(Integer.parseInt(words[5]) - block.length)).isEqualTo(body);
        return HeaderText.all(new IncomingHeadersProcessor(block).getHeaders()).asMap();
    }
}
