package dev.waybill.asyncapi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.waybill.Headers;
import dev.waybill.asyncapi.internal.AsyncApiExtension;
import dev.waybill.spi.Wire;
import dev.waybill.tck.broker.NodeProject;
import dev.waybill.testkit.TestBroker;
import dev.waybill.testkit.WaybillTest;
import jakarta.inject.Inject;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jboss.weld.junit5.auto.AddBeanClasses;
import org.jboss.weld.junit5.auto.AddExtensions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gives the document to AsyncAPI's own parser, and holds its schemas against what Waybill writes and accepts. */
@WaybillTest
@AddExtensions(AsyncApiExtension.class)
@AddBeanClasses({Shop.Handlers.class, Shop.SnakeCase.class})
class ParserIT {
    private static final String ID = "\"order_id\":\"123e4567-e89b-12d3-a456-426614174000\"";
    private static final String LINES = "\"lines\":[{\"sku\":\"tea\",\"unit_count\":1}]";
    private static final Map<String, String> INVALID = Map.of(
            "no id", "{" + LINES + "}",
            "no lines", "{" + ID + ",\"lines\":[]}",
            "a zero count", "{" + ID + "," + LINES.replace("1", "0") + "}",
            "no count", "{" + ID + ",\"lines\":[{\"sku\":\"tea\"}]}",
            "a partly matching sku", "{" + ID + "," + LINES.replace("tea", "tea!") + "}",
            "a long memo", "{" + ID + "," + LINES + ",\"memo\":\"too long\"}",
            "a numeric time", "{" + ID + "," + LINES + ",\"placed_at\":5}",
            "a price in words", "{" + ID + "," + LINES + ",\"prices\":{\"tea\":\"one\"}}",
            "an unknown speed", "{" + ID + "," + LINES + ",\"speed\":\"WARP\"}");

    @Inject
    AsyncApi api;

    @Inject
    TestBroker broker;

    @Inject
    Shop.Calls calls;

    @Test
    void theParserAcceptsTheDocumentAndItsSchemasAgreeWithWaybill(@TempDir Path project) throws IOException {
        List<Shop.Line> lines = List.of(new Shop.Line("tea", 2));
        Shop.Order bare =
                new Shop.Order(UUID.randomUUID(), lines, null, null, null, null, Optional.empty(), null, null, null);
        calls.placed(bare, Shop.Speed.SLOW);
        calls.placed(
                new Shop.Order(
                        UUID.randomUUID(),
                        lines,
                        "hello",
                        Instant.now(),
                        LocalDateTime.of(2030, 1, 2, 3, 4),
                        Duration.ofSeconds(3),
                        Optional.of(Shop.Speed.FAST),
                        Map.of("tea", BigDecimal.TEN),
                        new byte[] {1},
                        bare),
                Shop.Speed.FAST);
        INVALID.values()
                .forEach(body -> broker.sendRaw(
                        "orders.placed",
                        body.getBytes(UTF_8),
                        Headers.of("speed", "SLOW").with(Wire.VERSION, "2")));
        broker.awaitQuiet();
        assertThat(broker.deadLetters("orders.placed")).hasSize(INVALID.size());

        List<Map<String, String>> samples = new ArrayList<>();
        broker.published("orders.placed").forEach(sent -> samples.add(sample("sent", new String(sent.bytes(), UTF_8))));
        INVALID.forEach((name, body) -> samples.add(sample(name, body)));
        new ObjectMapper().writeValue(project.resolve("samples.json").toFile(), samples);
        Files.writeString(project.resolve("document.json"), api.json());

        assertThat(NodeProject.install(project)
                        .run("check.js", "document.json", "samples.json")
                        .lines())
                .as(api.json())
                .containsExactlyElementsOf(Stream.concat(
                                Stream.of("7 operations", "sent: fits", "sent: fits"),
                                INVALID.keySet().stream().map(name -> name + ": does not fit"))
                        .toList());
    }

    private static Map<String, String> sample(String name, String body) {
        return Map.of("name", name, "channel", "orders.placed", "message", "v2.json", "body", body);
    }
}
