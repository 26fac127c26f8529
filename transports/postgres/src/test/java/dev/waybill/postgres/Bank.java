package dev.waybill.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.EventPattern;
import dev.waybill.EventsEnqueued;
import dev.waybill.Headers;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.ObservesAsync;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An application that sends transfers through an outbox, and applies them through an inbox. */
final class Bank {
    static final String PATTERN = "transfers.made";

    private Bank() {}

    record Transfer(int id) {}

    @MessageClient
    interface Transfers {
        @EventPattern(PATTERN)
        void made(Transfer transfer, Headers headers);

        @EventPattern("transfers.applied")
        void applied(Transfer transfer);

        default void made(int id) {
            made(new Transfer(id), Headers.empty());
        }
    }

    /** What a test makes the handler do, and what it saw. */
    static class Desk {
        interface Work {
            void run(MessageContext<Transfer> message) throws Exception;
        }

        final List<Integer> handled = new CopyOnWriteArrayList<>();
        final List<Object> notes = new CopyOnWriteArrayList<>();
        volatile Work work = message -> {};

        void awaitHandled(Integer... ids) {
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(handled).containsExactly(ids));
        }
    }

    @ApplicationScoped
    static class Handler {
        @EventPattern(PATTERN)
        void on(MessageContext<Transfer> message, Desk desk) throws Exception {
            desk.work.run(message);
            desk.handled.add(message.payload().id());
        }
    }

    @ApplicationScoped
    static class Nudged {
        void on(@ObservesAsync EventsEnqueued event, Desk desk) {
            desk.notes.add(event);
        }
    }
}
