package dev.waybill.tck;

import dev.waybill.Headers;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletionStage;

/** The request of most tests. A request queue belongs to no group, so tests that use it leave nothing unanswered. */
@MessageClient
interface Questions {
    String PATTERN = "tck.questions";

    static Note answerTo(String text) {
        return new Note("answer to " + text);
    }

    @MessagePattern(PATTERN)
    Note call(Note question, Headers headers);

    @MessagePattern(PATTERN)
    CompletionStage<Note> callAsync(Note question);

    @MessagePattern(value = PATTERN, version = 2)
    Note callV2(Note question);

    default Note ask(String text) {
        return call(new Note(text), Headers.empty());
    }

    @ApplicationScoped
    class Handler {
        @MessagePattern(PATTERN)
        Note on(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
            return answerTo(message.payload().text());
        }
    }
}
