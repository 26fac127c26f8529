package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.waybill.support.Script;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MessageIdTest {
    @AutoClose
    final TestApp app = new TestApp();

    record Paid(@MessageId Long paymentId, String note) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.DEDUCTION)
    sealed interface Change {
        @MessageId
        String key();
    }

    record Added(String order, int line) implements Change {
        @Override
        public String key() {
            return order + "/" + line;
        }
    }

    static class Identified {
        @MessageId
        @JsonProperty
        UUID eventId;
    }

    static class Shipped extends Identified {}

    @ApplicationScoped
    static class Handlers {
        @Inject
        Script script;

        @EventPattern("paid")
        void paid(MessageContext<Paid> message) {
            script.note(String.valueOf(message.id()));
        }

        @EventPattern("changed")
        void changed(MessageContext<Change> message) {
            script.note(message.id());
        }

        @EventPattern("shipped")
        void shipped(Batch<Shipped> batch) {
            batch.messages().forEach(message -> script.note(message.id()));
        }
    }

    @Test
    void theMessagesOwnIdWinsThenTheHeaderThenThePayload() {
        app.with("queue.paid.id-header", "X-Event").start(Handlers.class);
        app.publish("paid", "{\"paymentId\":7}", "waybill-id", "own", "x-event", "named");
        app.publish("paid", "{\"paymentId\":7}", "waybill-id", " ", "x-event", "named");
        app.publish("paid", "{\"payment_id\":\"7\"}", "x-event", "");
        app.publish("paid", "{\"note\":\"none\"}");

        assertThat(app.script.awaitSeen(String.class, 4)).containsExactly("own", "named", "7", "null");
    }

    @Test
    void anInheritedFieldOrMethodServes() {
        UUID id = new UUID(1, 2);
        app.start(Handlers.class).publish("changed", "{\"order\":\"A\",\"line\":2}");
        app.publish("shipped", "{\"eventId\":\"" + id + "\"}");

        assertThat(app.script.awaitSeen(String.class, 2)).containsExactlyInAnyOrder("A/2", id.toString());
    }
}
