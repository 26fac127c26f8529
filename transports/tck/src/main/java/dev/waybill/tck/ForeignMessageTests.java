package dev.waybill.tck;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.EventPattern;
import dev.waybill.Headers;
import dev.waybill.MessageContext;
import dev.waybill.Reasons;
import dev.waybill.spi.Wire;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** Plain clients can take part, with few of Waybill's headers or none. */
interface ForeignMessageTests {
    @Test
    default void aBareMessageReachesTheHandlerOfItsQueue(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class, Notes.HandlerV2.class)
                .start();

        stage.publishForeign(Notes.PATTERN, Map.of(), Note.bytes("bare"));

        assertThat(replica.awaitCalls(1))
                .extracting(Call::text, Call::pattern, Call::version, Call::attempt, Call::id)
                .containsExactly(tuple("bare", Notes.PATTERN, 1, 1, null));
    }

    @Test
    default void aBareMessageTakesTheDefaultVersionAndItsOnlyContent(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class, TextHandlerV2.class)
                .queues("default-version", 2)
                .start();

        stage.publishForeign(Notes.PATTERN, Map.of(), "not JSON".getBytes(UTF_8));

        assertThat(replica.awaitCalls(1))
                .extracting(Call::payload, Call::version)
                .containsExactly(tuple("not JSON", 2));
    }

    @Test
    default void aForeignSenderCanSetIdVersionContentTypeAndHeaders(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class, Notes.HandlerV2.class)
                .start();

        stage.publishForeign(
                Notes.PATTERN,
                Map.of(
                        Wire.ID,
                        "their-1",
                        "Waybill-Version",
                        "2",
                        Wire.CONTENT_TYPE,
                        "Application/JSON; charset=utf-8",
                        "Tenant",
                        "acme"),
                Note.bytes("dressed"));

        assertThat(replica.awaitCalls(1))
                .extracting(
                        Call::text,
                        Call::id,
                        Call::version,
                        call -> call.headers().header("tenant"))
                .containsExactly(tuple("dressed", "their-1", 2, "acme"));
    }

    @Test
    default void aBareMessageIsRetriedAndBuriedLikeAnyOther(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class)
                .running(Script.failWhen(call -> true))
                .start();

        stage.publishForeign(Notes.PATTERN, Map.of(), Note.bytes("bare"));

        assertThat(replica.awaitRejected(Notes.PATTERN, 1))
                .extracting(Rejected::reason, Rejected::body)
                .containsExactly(tuple(Reasons.ATTEMPTS_EXHAUSTED, Note.json("bare")));
        assertThat(replica.calls()).extracting(Call::attempt).containsExactly(1, 2, 3);
        assertThat(replica.calls()).extracting(Call::pattern).containsOnly(Notes.PATTERN);
    }

    @Test
    default void nonsenseInWaybillsHeadersDoesNotStopTheQueue(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class).start();

        stage.publishForeign(Notes.PATTERN, Map.of(Wire.VERSION, "two"), Note.bytes("bad version"));
        stage.publishForeign(Notes.PATTERN, Map.of(Wire.CONTENT_TYPE, "image/png"), Note.bytes("bad content"));
        stage.publishForeign(Notes.PATTERN, Map.of(Wire.ATTEMPT, "-many"), Note.bytes("bad attempt"));

        assertThat(replica.awaitCalls(1))
                .extracting(Call::text, Call::attempt)
                .containsExactly(tuple("bad attempt", 1));
        assertThat(replica.awaitRejected(Notes.PATTERN, 2))
                .extracting(Rejected::reason, Rejected::body)
                .containsExactlyInAnyOrder(
                        tuple(Reasons.UNSUPPORTED_CONTRACT, Note.json("bad version")),
                        tuple(Reasons.UNSUPPORTED_CONTRACT, Note.json("bad content")));
    }

    @Test
    default void aCompressedBodyWithAVagueLabelIsReadOnEveryAttempt(Stage stage) throws IOException {
        boolean retries = stage.capabilities().redelivery();
        Replica replica = stage.service("billing", Notes.Handler.class)
                .running(Script.failWhen(call -> retries && call.attempt() == 1))
                .start();
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(body)) {
            gzip.write(Note.json("café").getBytes(ISO_8859_1));
        }

        stage.publishForeign(
                Notes.PATTERN,
                Map.of(Wire.CONTENT_TYPE, "application/octet-stream", Wire.CONTENT_ENCODING, "gzip, ISO-8859-1"),
                body.toByteArray());

        assertThat(replica.awaitCalls(retries ? 2 : 1)).extracting(Call::text).containsOnly("café");
    }

    @Test
    default void aForeignCloudEventGivesItsDataAndItsId(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class).start();
        String envelope = "{\"specversion\":\"1.0\",\"id\":\"1\",\"source\":\"/a\",\"type\":\"t\",\"data\":%s}";

        stage.publishForeign(
                Notes.PATTERN,
                Map.of(Wire.CONTENT_TYPE, "application/cloudevents+json"),
                envelope.formatted(Note.json("structured")).getBytes(UTF_8));
        stage.publishForeign(
                Notes.PATTERN,
                Map.of("ce-specversion", "1.0", "ce-id", "2", "ce-source", "/a", "ce-type", "t"),
                Note.bytes("binary"));

        assertThat(replica.awaitCalls(2))
                .extracting(Call::text, Call::id, call -> call.headers().header("ce-type"))
                .containsExactly(tuple("structured", "/a 1", "t"), tuple("binary", "/a 2", "t"));
    }

    @Test
    default void aClientsCloudEventsKeepTheirAttributesInEitherMode(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class).start();
        String subject = "\"50%25 + €\"";

        for (String mode : List.of("binary", "structured")) {
            stage.client(Notes.class, Map.of("waybill.client.cloudevents", mode))
                    .publish(new Note(mode), Headers.of("ce-subject", subject));
        }

        assertThat(replica.awaitCalls(2))
                .allSatisfy(call -> assertThat(call.headers().asMap())
                        .containsEntry("ce-subject", subject)
                        .containsEntry("ce-id", call.id())
                        .containsEntry("ce-type", Notes.PATTERN))
                .extracting(Call::text)
                .containsExactlyInAnyOrder("binary", "structured");
    }

    @ApplicationScoped
    class TextHandlerV2 {
        @EventPattern(value = Notes.PATTERN, version = 2, content = "text")
        void on(MessageContext<String> message, Journal journal) throws Exception {
            journal.handle(message);
        }
    }
}
