package dev.waybill.asyncapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.waybill.asyncapi.internal.AsyncApiExtension;
import dev.waybill.internal.memory.MemoryBroker;
import dev.waybill.internal.time.ManualTime;
import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportFactory;
import dev.waybill.spi.TransportSettings;
import dev.waybill.tck.app.Application;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class DocumentTest {
    private static String json;
    private static JsonNode document;

    @BeforeAll
    static void describe() throws IOException {
        try (Application application = Application.of(Shop.Handlers.class, Shop.SnakeCase.class)
                .extension(AsyncApiExtension::new)
                .instance(TransportFactory.class, new Offline())
                .config("waybill.group", "shop")
                .config("waybill.asyncapi.version", "2.1")
                .config("waybill.client.timeout", "1s")
                .config("waybill.transport.url", "amqps://clerk:se?cr@et@one.invalid,two.invalid/hidden")
                .config("waybill.transports", "db")
                .config("waybill.transport.db.url", "jdbc:postgresql://db.invalid/hidden?user=clerk&password=x@secret")
                .config("waybill.client.audit.transport", "db")
                .start()) {
            json = application.get(AsyncApi.class).json();
            document = new ObjectMapper().readTree(json);
        }
    }

    @Test
    void serversHaveNoCredentials() {
        assertThat(document.at("/servers").findValuesAsText("host"))
                .containsExactly("one.invalid:5671", "db.invalid:5432");
        assertThat(document.at("/channels/audit/servers").findValuesAsText("$ref"))
                .containsExactly("#/servers/db");
        assertThat(json).doesNotContain("clerk", "secret", "cr@et", "hidden");
    }

    @Test
    void eachContractHasOneOperationInEachDirection() {
        assertThat(document.at("/info").toString()).isEqualTo("{\"title\":\"shop\",\"version\":\"2.1\"}");
        assertThat(document.at("/operations").fieldNames())
                .toIterable()
                .containsExactly(
                        "send.audit.v1.text",
                        "receive.lines.get.v1.json",
                        "send.lines.get.v1.json",
                        "receive.orders.placed.v1.json",
                        "receive.orders.placed.v2.json",
                        "send.orders.placed.v2.json",
                        "receive.ping.v1.binary");
        assertThat(document.at("/operations/send.lines.get.v1.json/reply/messages")
                        .findValuesAsText("$ref"))
                .containsExactly(
                        "#/channels/lines.get:reply/messages/v1.json", "#/channels/lines.get:reply/messages/error");
    }

    @Test
    void onlyAHandlerMakesAHeaderRequired() {
        JsonNode headers = document.at("/channels/orders.placed/messages/v2.json/headers");

        assertThat(headers.at("/required").toString()).isEqualTo("[\"speed\"]");
        assertThat(headers.at("/properties/speed/enum").toString()).isEqualTo("[\"SLOW\",\"FAST\"]");
        assertThat(headers.at("/properties/tenant/format").asText()).isEqualTo("uuid");
        assertThat(headers.at("/properties/waybill-version/const").asText()).isEqualTo("2");
    }

    /** Takes the URLs of real brokers, and connects to none. */
    private static final class Offline implements TransportFactory {
        @Override
        public String type() {
            return "offline";
        }

        @Override
        public List<String> urlPrefixes() {
            return List.of("amqps:", "jdbc:");
        }

        @Override
        public Capabilities capabilities() {
            return new Capabilities(true, true, true);
        }

        @Override
        public Supplier<Transport> configure(TransportSettings settings) {
            return () -> new MemoryBroker().connection(new ManualTime());
        }
    }
}
