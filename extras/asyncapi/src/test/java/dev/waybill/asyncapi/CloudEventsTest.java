package dev.waybill.asyncapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.asyncapi.internal.AsyncApiExtension;
import dev.waybill.tck.app.Application;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class CloudEventsTest {
    record Order(String id) {}

    @MessageClient
    interface Events {
        @EventPattern("created")
        void created(Order order);

        @EventPattern("shipped")
        void shipped(Order order);
    }

    @Test
    void aMessageShowsWhatItsClientSends() throws IOException {
        try (Application application = Application.of(Events.class)
                .extension(AsyncApiExtension::new)
                .config("waybill.transport.url", "memory:")
                .config("waybill.client.created.cloudevents", "structured")
                .config("waybill.client.shipped.cloudevents", "binary")
                .config("waybill.client.shipped.routing-key", "warehouse-7")
                .start()) {
            JsonNode channels = new ObjectMapper()
                    .readTree(application.get(AsyncApi.class).json())
                    .get("channels");

            JsonNode created = channels.at("/created/messages/v1.json");
            assertThat(created.get("contentType").asText()).isEqualTo("application/cloudevents+json");
            assertThat(created.at("/payload/properties").fieldNames())
                    .toIterable()
                    .contains("specversion", "data");
            assertThat(created.at("/payload/properties/data"))
                    .isEqualTo(channels.at("/shipped/messages/v1.json/payload"));
            assertThat(channels.at("/shipped/messages/v1.json/headers/properties")
                            .has("ce-source"))
                    .isTrue();
            assertThat(channels.at("/shipped/address").asText()).isEqualTo("warehouse-7");
        }
    }
}
