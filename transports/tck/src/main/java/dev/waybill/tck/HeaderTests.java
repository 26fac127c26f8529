package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.EventPattern;
import dev.waybill.Header;
import dev.waybill.Headers;
import dev.waybill.MessageContext;
import dev.waybill.Reasons;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Headers arrive as they were sent, whatever the broker's own rules for them. */
interface HeaderTests {
    private static Map<String, String> awkward() {
        return Map.of(
                "non-ascii", "Zo\u00eb \u6771\u4eac \ud83d\udce6",
                "line-breaks", "one\r\nforged: two\nthree\r",
                "padded", " \tvalue ",
                "empty", "",
                "looks-encoded", "100%25 %0A \\n =?UTF-8?B?w6k=?=",
                "separators", "a: b, c; \"d\"",
                "long", "x".repeat(8000));
    }

    @Test
    default void headerNamesMatchInAnyLetterCase(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class).start();

        stage.client(Notes.class).publish(new Note("n"), Headers.of("X-Tenant", "Acme"));

        Headers received = replica.awaitCalls(1).get(0).headers();
        assertThat(Stream.of("X-Tenant", "x-tenant", "X-TENANT").map(received::header))
                .containsOnly("Acme");
    }

    @Test
    default void headerParametersBindInAnyLetterCase(Stage stage) {
        Replica replica = stage.service("billing", TenantHandler.class).start();
        Notes notes = stage.client(Notes.class);

        notes.publish(new Note("without"), Headers.empty());
        notes.publish(new Note("42"), Headers.of("X-TENANT", "42"));

        assertThat(replica.awaitText("42")).containsExactly("42");
        assertThat(replica.awaitRejected(Notes.PATTERN, 1))
                .extracting(Rejected::reason, Rejected::body)
                .containsExactly(tuple(Reasons.INVALID_PAYLOAD, Note.json("without")));
    }

    @Test
    default void anyTextSurvivesAsAnEventsHeaderAndIntoItsDeadLetter(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class)
                .running(Script.rejectWhen(call -> true))
                .start();

        stage.client(Notes.class).publish(new Note("n"), Headers.of(awkward()));

        assertThat(replica.awaitCalls(1).get(0).headers().asMap())
                .containsAllEntriesOf(awkward())
                .doesNotContainKey("forged");
        assertThat(replica.awaitRejected(Notes.PATTERN, 1).get(0).headers().asMap())
                .containsAllEntriesOf(awkward());
    }

    @Test
    default void anyTextSurvivesAsAHeaderThroughRetries(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class)
                .running(Script.failWhen(call -> call.attempt() < 3))
                .start();

        stage.client(Notes.class).publish(new Note("n"), Headers.of(awkward()));

        assertThat(replica.awaitCalls(3))
                .allSatisfy(call -> assertThat(call.headers().asMap()).containsAllEntriesOf(awkward()));
    }

    @Test
    default void anyTextSurvivesAsARequestsHeader(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Replica replica = stage.service("desk", Questions.Handler.class).start();

        stage.client(Questions.class).call(new Note("q"), Headers.of(awkward()));

        assertThat(replica.calls().get(0).headers().asMap()).containsAllEntriesOf(awkward());
    }

    @ApplicationScoped
    class TenantHandler {
        @EventPattern(Notes.PATTERN)
        void on(MessageContext<Note> message, @Header("x-Tenant") int tenant, Journal journal) throws Exception {
            assertThat(tenant).hasToString(message.payload().text());
            journal.handle(message);
        }
    }
}
