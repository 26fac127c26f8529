package dev.waybill.asyncapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.waybill.Broadcast;
import dev.waybill.Delay;
import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.OrderingKey;
import dev.waybill.asyncapi.internal.AsyncApiExtension;
import dev.waybill.spi.Wire;
import dev.waybill.tck.app.Application;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TopicsTest {
    record Created(@OrderingKey long id) {}

    @MessageClient
    interface Events {
        @EventPattern(value = "orders.remind", topic = "orders")
        void remind(String text, @Delay Duration delay);
    }

    @ApplicationScoped
    static class Handlers {
        @EventPattern(value = "orders.created", topic = "orders")
        void created(Created event, Events events) {}

        @EventPattern("prices")
        @Broadcast
        void evict(String sku) {}

        @EventPattern("prices")
        void store(String sku) {}
    }

    @Test
    void aTopicIsOneChannelWithKeysDelaysAndBroadcastsMarked() throws IOException {
        try (Application application = Application.of(Handlers.class, Events.class)
                .config("waybill.transport.url", "memory:")
                .extension(AsyncApiExtension::new)
                .start()) {
            JsonNode document =
                    new ObjectMapper().readTree(application.get(AsyncApi.class).json());

            assertThat(document.get("channels").fieldNames())
                    .toIterable()
                    .containsExactlyInAnyOrder("orders", "prices");
            JsonNode messages = document.at("/channels/orders/messages");
            assertThat(messages.at("/orders.created.v1.json/headers/properties").has(Wire.KEY))
                    .isTrue();
            assertThat(messages.at("/orders.remind.v1.json/headers/properties").has(Wire.NOT_BEFORE))
                    .isTrue();
            JsonNode operations = document.get("operations");
            assertThat(operations
                            .at("/receive.orders.created.v1.json/x-waybill-ordered")
                            .asBoolean())
                    .isTrue();
            assertThat(operations
                            .at("/receive.prices.v1.json.broadcast/x-waybill-broadcast")
                            .asBoolean())
                    .isTrue();
            assertThat(operations.get("receive.prices.v1.json").has("x-waybill-broadcast"))
                    .isFalse();
            assertThat(document.findValuesAsText("$ref"))
                    .isNotEmpty()
                    .noneMatch(reference -> document.at(reference.substring(1)).isMissingNode());
        }
    }
}
