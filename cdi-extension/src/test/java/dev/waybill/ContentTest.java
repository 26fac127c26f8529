package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.support.Compressed;
import dev.waybill.support.Script;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Labels, compression and charsets, as other libraries send them. */
class ContentTest {
    private static final String ENCODING = "Content-Encoding";
    private static final String JSON = "{\"text\":\"café\"}";

    @AutoClose
    final TestApp app = new TestApp();

    record Note(String text) {}

    @ApplicationScoped
    static class Handlers {
        @Inject
        Script script;

        @EventPattern("note")
        void note(Note note) {
            script.note(note);
        }

        @EventPattern("both")
        void json(Note note) {
            script.note(note);
        }

        @EventPattern(value = "both", content = "text")
        void text(String text) {
            script.note(text);
        }

        @EventPattern(value = "raw", content = "binary")
        void raw(byte[] bytes) {
            script.note(bytes);
        }

        @EventPattern("batch")
        void batch(Batch<Note> notes) {
            script.note(notes.payloads().size());
        }
    }

    @MessageClient
    interface Notes {
        @EventPattern("note")
        void note(Note note, Headers headers);

        @EventPattern(value = "raw", content = "binary")
        void raw(byte[] bytes, Headers headers);
    }

    @ParameterizedTest
    @ValueSource(strings = {"text/plain", "Text/Plain; charset=UTF-8", "application/octet-stream"})
    void aVagueLabelMeansJsonWhereThatIsTheOnlyContract(String type) {
        app.start(Handlers.class).publish("note", JSON, "content-type", type);

        assertThat(app.script.awaitSeen(Note.class, 1)).containsExactly(new Note("café"));
    }

    @Test
    void besideAnotherContractTheLabelDecides() {
        app.start(Handlers.class).publish("both", JSON, "content-type", "text/plain");
        app.publish("both", JSON, "content-type", "application/octet-stream");

        assertThat(app.awaitDead("both", 1).get(0).reason()).isEqualTo(Reasons.UNSUPPORTED_CONTRACT);
        assertThat(app.script.journal()).containsExactly(JSON);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gzip             | gzip    | UTF-8
            GZIP:UTF-8       | gzip    | UTF-8
            gzip, ISO-8859-1 | gzip    | ISO-8859-1
            deflate          | deflate | UTF-8
            zip              | zip     | UTF-8
            windows-1252     |         | windows-1252
            UTF-16LE         |         | UTF-16LE
            utf8             |         | UTF-8
            binary           |         | UTF-8
            application/json |         | UTF-8
            """)
    void anEncodingIsUndoneForJsonAndText(String encoding, String compression, String charset) {
        byte[] plain = JSON.getBytes(Charset.forName(charset));
        byte[] body = compression == null ? plain : Compressed.by(compression, plain);
        app.start(Handlers.class).publish("both", body, ENCODING, encoding);
        app.publish("both", body, ENCODING, encoding, "content-type", "text/plain");

        await().untilAsserted(() -> assertThat(app.script.journal()).containsExactly(new Note("café"), JSON));
    }

    @Test
    void whatCannotBeUndoneIsNamedAndKeptAsItCame() {
        byte[] gzip = Compressed.by("gzip", JSON);
        byte[] bomb = Compressed.by("gzip", " ".repeat(2000) + JSON);
        app.with("queue.max-message-size", "1KiB").start(Handlers.class);
        app.publish("note", JSON, ENCODING, "br");
        app.publish("note", JSON, ENCODING, "gzip");
        app.publish("note", Arrays.copyOf(gzip, gzip.length - 4), ENCODING, "gzip");
        app.publish("note", gzip);
        app.publish("note", JSON, "content-type", "application/json; charset=klingon");
        app.publish("note", bomb, ENCODING, "gzip");

        List<DeadLetter> dead = app.awaitDead("note", 6);
        assertThat(dead)
                .extracting(letter -> letter.reason() + " " + letter.error())
                .zipSatisfy(
                        List.of(
                                "invalid-payload.*'br' is unknown.*",
                                "invalid-payload.*is gzip, but the body is not.*",
                                "invalid-payload.*or is damaged.*",
                                "invalid-payload.*name its content-encoding",
                                "invalid-payload.*'klingon' is unknown.*",
                                "too-large.*1024 bytes.*max-message-size.*"),
                        (error, expected) -> assertThat(error).matches(expected));
        assertThat(dead.get(5).bytes()).isEqualTo(bomb);
    }

    @Test
    void binaryContentArrivesAsItWasSentAndNoOtherMayClaimAnEncoding() {
        Notes notes = app.start(Handlers.class, Notes.class).get(Notes.class);
        byte[] gzip = Compressed.by("gzip", JSON);
        notes.raw(gzip, Headers.of(ENCODING, "gzip"));

        assertThat(app.script.awaitSeen(byte[].class, 1).get(0)).isEqualTo(gzip);
        assertThatThrownBy(() -> notes.note(new Note("a"), Headers.of(ENCODING, "gzip")))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("content-encoding");
    }

    @Test
    void aBatchDoesNotExpandPastMaxBuffered() {
        app.with("queue.autostart", "false")
                .with("queue.max-buffered", "100KiB")
                .start(Handlers.class);
        for (int i = 0; i < 4; i++) {
            app.publish("batch", Compressed.by("gzip", " ".repeat(60_000) + JSON), ENCODING, "gzip");
        }
        app.get(Consumers.class).create("batch").drainOnce();

        assertThat(app.script.journal()).containsExactly(1, 1, 1, 1);
    }
}
