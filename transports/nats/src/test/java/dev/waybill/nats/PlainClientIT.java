package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.MessageTimeoutException;
import dev.waybill.Reasons;
import dev.waybill.spi.Wire;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.NatsServer;
import io.nats.client.Message;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Applications beside clients that know nothing of Waybill. */
class PlainClientIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private final NatsServer server = rig.server();

    @Test
    void aBarePayloadReachesItsHandler() {
        rig.start(rig.shop(server.url()));

        Bare.publish(server, Shop.CREATED, "bare");

        rig.awaitCalls("orders.created bare #1");
    }

    @Test
    void aPlainClientCallsARequestAndReadsItsErrors() {
        rig.start(rig.shop(server.url()));
        byte[] tea = "tea".getBytes(UTF_8);

        Message answer = Bare.on(server, nats -> nats.request(Shop.QUOTE, tea, Rig.PATIENCE));
        Message error = Bare.on(
                server, nats -> nats.request(Shop.QUOTE, new Headers().put(Wire.VERSION, "9"), tea, Rig.PATIENCE));

        assertThat(answer.getData()).asString(UTF_8).isEqualTo("quote for tea");
        assertThat(error.getHeaders().getFirst(Wire.ERROR_CODE)).isEqualTo(Reasons.UNSUPPORTED_CONTRACT);
    }

    @Test
    void aReplyGoesToNoPatternAndNoServerApi() {
        Shop shop = rig.start(rig.shop(server.url()).config("waybill.queue.concurrency", 1))
                .get(Shop.class);
        List<String> targets = List.of(Shop.CREATED, Shop.QUOTE, "$JS.API.INFO", "$SYS.REQ.SERVER.PING");

        List<String> replied = Bare.on(server, nats -> {
            var all = nats.subscribe(">");
            targets.forEach(target -> nats.publish(Shop.QUOTE, target, "x".getBytes(UTF_8)));
            Headers id = new Headers().put(Wire.ID, HeaderText.encode("x\r\nPUB " + Shop.CREATED + " 0\r\n\r\n"));
            nats.publish(Shop.QUOTE, "_INBOX.last", id, "x".getBytes(UTF_8));
            List<String> subjects = new ArrayList<>();
            while (!subjects.contains("_INBOX.last")) {
                Message next = all.nextMessage(Rig.PATIENCE);
                if (next.hasHeaders() && next.getHeaders().containsKey(Wire.ID) && next.getReplyTo() == null) {
                    subjects.add(next.getSubject());
                }
            }
            return subjects;
        });
        shop.created("marker");

        assertThat(replied).containsExactly("_INBOX.last");
        rig.awaitCalls("orders.created marker #1");
    }

    @Test
    void theAckOfAStreamThatCapturesARequestIsNoReply() {
        Bare.on(
                server,
                nats -> nats.jetStreamManagement()
                        .addStream(StreamConfiguration.builder()
                                .name("AUDIT")
                                .subjects("prices.>")
                                .build()));
        Shop alone = rig.start(rig.client(server.url()).config("waybill.client.timeout", "500ms"))
                .get(Shop.class);

        assertThatThrownBy(() -> alone.quote("tea")).isInstanceOf(MessageTimeoutException.class);
        assertThat(rig.start(rig.shop(server.url())).get(Shop.class).quote("tea"))
                .isEqualTo("quote for tea");
    }

    @Test
    void headersThatTheJavaClientCannotParseStillArrive() throws IOException {
        Application shop = rig.start(rig.shop(server.url()));

        publishRaw("NATS/1.0\r\nCity: Z\u00fcrich\r\n\r\n", "utf8");
        publishRaw("NATS/1.0 404 No Messages\r\n\r\n", "status");
        publishRaw("nonsense", "broken");

        rig.awaitCalls("orders.created utf8 #1", "orders.created status #1", "orders.created broken #1");
        assertThat(rig.seen.messages.get(0).header("city")).isEqualTo("Z\u00fcrich");
        assertThat(shop.isReady()).isTrue();
    }

    @Test
    void tooManyHeadersMakeADeadLetterWhoseOwnFieldsCannotBeForged() throws IOException {
        DeadLetters dead = rig.start(rig.shop(server.url())).get(DeadLetters.class);
        String forged = "NATS/1.0\r\nWaybill-Subject:x $JS.API.INFO\r\nwaybill-body:1\r\n";

        publishRaw(fields(256) + "\r\n", "most");
        publishRaw(fields(257).replace("NATS/1.0\r\n", forged) + "\r\n", "many");
        publishRaw(fields(8000) + "\r\n", "the most that a stream takes");
        publishRaw("NATS/1.0\r\nlong:" + "\u00e9".repeat(32_000) + "\r\n\r\n", "long");
        Bare.publish(server, Shop.CREATED, "good");

        rig.awaitCalls("orders.created most #1", "orders.created good #1");
        Rig.eventually().until(() -> dead.count(Shop.CREATED) == 3);
        List<DeadLetter> letters = dead.list(Shop.CREATED, 9).letters();
        assertThat(letters).extracting(DeadLetter::reason).containsOnly(Reasons.TOO_LARGE);
        assertThat(letters.get(0).headers().header("waybill-subject")).isEqualTo(Shop.CREATED);
        assertThat(letters.get(0).bytes()).asString(UTF_8).isEqualTo("many");
        assertThat(letters.get(2).headers().header("long")).hasSize(32_000);
    }

    @Test
    void aRequestWithAMegabyteOfHeadersIsRefusedAndStopsNothing() {
        Shop shop = rig.start(rig.shop(server.url())).get(Shop.class);
        Headers many = new Headers();
        IntStream.range(0, 120_000).forEach(i -> many.put(Integer.toString(i, 36), ""));

        for (Headers headers : List.of(many, new Headers().put("long", "x".repeat(1_000_000)))) {
            Message answer = Bare.on(server, nats -> nats.request(Shop.QUOTE, headers, new byte[1], Rig.PATIENCE));
            assertThat(answer.getHeaders().getFirst(Wire.ERROR_CODE)).isEqualTo(Reasons.TOO_LARGE);
        }

        assertThat(shop.quote("tea")).isEqualTo("quote for tea");
        assertThat(rig.seen.quotes).hasValue(1);
    }

    private static String fields(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> i + ":x\r\n")
                .collect(Collectors.joining("", "NATS/1.0\r\n", ""));
    }

    private void publishRaw(String header, String body) throws IOException {
        int size = header.getBytes(UTF_8).length;
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            socket.getOutputStream()
                    .write(("CONNECT {\"verbose\":false,\"headers\":true}\r\nHPUB " + Shop.CREATED + " " + size + " "
                                    + (size + body.length()) + "\r\n" + header + body + "\r\nPING\r\n")
                            .getBytes(UTF_8));
            assertThat(new Scanner(socket.getInputStream(), UTF_8).findWithinHorizon("PONG", 0))
                    .isNotNull();
        }
    }
}
