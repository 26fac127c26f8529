package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBus;
import org.junit.jupiter.api.Test;

/** The bus reaches the same handlers as a client. */
interface BusTests {
    @Test
    default void theBusPublishesWithHeadersAKeyAndATopic(Stage stage) {
        Replica replica = stage.service("billing", TopicTests.OnTopic.class).start();
        MessageBus bus = stage.start(stage.application()).get(MessageBus.class);

        bus.to(TopicTests.CANCELLED)
                .topic(TopicTests.TOPIC)
                .key(7)
                .header("tenant", "acme")
                .publish(new Note("n"));

        assertThat(replica.awaitCalls(1).get(0))
                .extracting(
                        Call::pattern,
                        Call::key,
                        Call::text,
                        call -> call.headers().header("tenant"))
                .containsExactly(TopicTests.CANCELLED, "7", "n", "acme");
    }
}
