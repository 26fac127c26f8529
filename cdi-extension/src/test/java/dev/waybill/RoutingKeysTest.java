package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.support.Script;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RoutingKeysTest {
    @AutoClose
    final TestApp app = new TestApp().with("queue.created.address", "legacy").with("queue.paid.address", "legacy");

    @ApplicationScoped
    static class Handlers {
        @Inject
        Script script;

        @EventPattern("created")
        void created(MessageContext<Integer> message, @Header("waybill-routing-key") String key) {
            script.note(message.pattern() + " " + key);
        }

        @EventPattern("paid")
        void paid(MessageContext<Integer> message) {
            script.note(message.pattern() + " " + message.headers().header("waybill-routing-key"));
        }
    }

    private void publish(String... keys) {
        Stream.of(keys).forEach(key -> app.publish("created", "1", "waybill-pattern", key));
    }

    @Test
    void eachPatternOfAQueueTakesTheKeysThatItLists() {
        app.with("queue.created.routing-keys", "created.eu, warehouse-7").start(Handlers.class);
        publish("created.eu", "warehouse-7", "paid", "created.us");

        assertThat(app.awaitDead("created", 1).get(0).error()).contains("'created.us'", "routing-keys");
        assertThat(app.script.journal()).containsExactly("created created.eu", "created warehouse-7", "paid paid");
    }

    @Test
    void aStarTakesAllThatNoOtherPatternDoes() {
        app.with("queue.created.routing-keys", "*")
                .with("queue.paid.routing-keys", "paid.eu")
                .start(Handlers.class);
        publish("anything", "paid", "paid.eu");

        assertThat(app.script.awaitSeen(String.class, 3))
                .containsExactly("created anything", "paid paid", "paid paid.eu");
    }

    @Test
    void aKeyHasOnePatternAndNoWildcard() {
        assertThat(app.with("queue.created.routing-keys", "eu,created.#")
                        .with("queue.paid.routing-keys", "eu")
                        .failure(Handlers.class))
                .contains("has a wildcard", "lists 'eu', which created takes too");
    }
}
