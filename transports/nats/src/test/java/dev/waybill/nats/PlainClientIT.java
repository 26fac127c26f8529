package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
            nats.publish(Shop.QUOTE, "_INBOX.last", "x".getBytes(UTF_8));
            List<String> subjects = new ArrayList<>();
            while (!subjects.contains("_INBOX.last")) {
                Message next = all.nextMessage(Rig.PATIENCE);
                if (next.hasHeaders() && next.getHeaders().containsKey(Wire.ID)) {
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
