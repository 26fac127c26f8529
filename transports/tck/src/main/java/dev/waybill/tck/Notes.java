package dev.waybill.tck;

import dev.waybill.EventPattern;
import dev.waybill.Headers;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** The event of most tests. */
@MessageClient
interface Notes {
    String PATTERN = "tck.notes";

    /** The text of a last note, whose arrival shows that earlier ones had their turn. */
    String MARKER = "marker";

    @EventPattern(PATTERN)
    void publish(Note note, Headers headers);

    @EventPattern(PATTERN)
    CompletionStage<Void> publishAsync(Note note);

    @EventPattern(value = PATTERN, version = 2)
    void publishV2(Note note);

    default void send(String text) {
        publish(new Note(text), Headers.empty());
    }

    /** Pipelines the notes, and returns when all are confirmed. */
    default void sendAll(List<String> texts) {
        texts.stream().map(Note::new).map(this::publishAsync).toList().forEach(Patience::resultOf);
    }

    @ApplicationScoped
    class Handler {
        @EventPattern(PATTERN)
        void on(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
        }
    }

    @ApplicationScoped
    class HandlerV2 {
        @EventPattern(value = PATTERN, version = 2)
        void on(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
        }
    }
}
