package dev.waybill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waybill.support.Compressed;
import dev.waybill.support.Script;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CloudEventsTest {
    private static final String STRUCTURED = "application/cloudevents+json";
    private static final String HEAD = "{'specversion':'1.0','id':'evt-1','source':'/shop','type':'created','rank':7,";
    private static final String EVENT = HEAD + "'data':{'id':'A-7'}}";

    @AutoClose
    final TestApp app = new TestApp();

    record Order(String id) {}

    record Envelope(String id, Order data) {}

    record Seen(Object payload, String id, Headers headers) {}

    @ApplicationScoped
    static class Handlers {
        @Inject
        Script script;

        @EventPattern("order")
        void order(MessageContext<Order> message) {
            see(message);
        }

        @EventPattern("map")
        void map(MessageContext<Map<String, Object>> message) {
            see(message);
        }

        @EventPattern("tree")
        void tree(MessageContext<JsonNode> message) {
            see(message);
        }

        @EventPattern("envelope")
        void envelope(MessageContext<Envelope> message) {
            see(message);
        }

        @EventPattern("number")
        void number(MessageContext<BigDecimal> message) {
            see(message);
        }

        @EventPattern("list")
        void list(MessageContext<List<Order>> message) {
            see(message);
        }

        @EventPattern(value = "other", content = "text")
        void text(MessageContext<String> message) {
            see(message);
        }

        @EventPattern(value = "other", content = "binary")
        void binary(MessageContext<byte[]> message) {
            see(message);
        }

        @EventPattern("ping")
        void ping(@Header("ce-type") String type) {
            script.note(type);
        }

        private void see(MessageContext<?> message) {
            script.note(new Seen(message.payload(), message.id(), message.headers()));
        }
    }

    @MessageClient
    interface Events {
        @EventPattern("order")
        void order(Order order, Headers headers);

        @EventPattern(value = "other", content = "text")
        void text(String text);

        @EventPattern(value = "other", content = "binary")
        void binary(byte[] bytes);

        @EventPattern("ping")
        void ping();

        @MessagePattern("ask")
        Order ask();
    }

    private Seen handle(String pattern, String json, String... headers) {
        int before = app.script.seen(Seen.class).size();
        app.publish(pattern, json.replace('\'', '"'), headers);
        return app.script.awaitSeen(Seen.class, before + 1).get(before);
    }

    private Seen structured(String pattern, String json) {
        return handle(pattern, json, "content-type", STRUCTURED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                EVENT,
                "\ufeff\r\n" + EVENT + "\r\n",
                "{'data' : {'Id':'A-7'} ,'subject':null,'rank':7,'id':'evt-1','source':'/shop','specversion':'1.0'}",
                HEAD + "'datacontenttype':'application/vnd.order+json; charset=utf-16','data':{'id':'A-7'}}",
                HEAD + "'datacontenttype':'application/json','data_base64':'eyJpZCI6IkEtNyJ9'}",
                HEAD + "'datacontenttype':'text/plain','data':'{\\'id\\':\\'A-7\\'}'}"
            })
    void theHandlerOfAStructuredEventGetsItsData(String json) {
        app.start(Handlers.class);
        Seen seen = handle("order", json, "content-type", "Application/CloudEvents+JSON; charset=UTF-8");

        assertThat(seen.payload()).isEqualTo(new Order("A-7"));
        assertThat(seen.id()).isEqualTo("/shop evt-1");
        assertThat(seen.headers().asMap()).containsEntry("ce-rank", "7").doesNotContainKeys("ce-data", "ce-subject");
    }

    @Test
    void dataOfEveryKindReachesItsContract() {
        app.start(Handlers.class);

        assertThat(structured("number", HEAD + "'data':19.90}").payload()).hasToString("19.90");
        assertThat(structured("number", HEAD + "'data':'19.90' }").payload()).hasToString("19.90");
        assertThat(structured("list", HEAD + "'data':[{'id':'é'}],'x':1}").payload())
                .isEqualTo(List.of(new Order("é")));
        assertThat(structured("other", HEAD + "'datacontenttype':'text/plain','data':'é'}")
                        .payload())
                .isEqualTo("é");
        assertThat(structured("other", HEAD + "'datacontenttype':'application/octet-stream','data_base64':'AQ=='}")
                        .payload())
                .isEqualTo(new byte[] {1});
    }

    @Test
    void aCompressedEnvelopeIsOpened() {
        app.start(Handlers.class)
                .publish(
                        "order",
                        Compressed.by("gzip", EVENT.replace('\'', '"')),
                        "content-type",
                        STRUCTURED,
                        "content-encoding",
                        "gzip");

        assertThat(app.script.awaitSeen(Seen.class, 1).get(0).payload()).isEqualTo(new Order("A-7"));
    }

    @Test
    void aTypeThatCanHoldTheEnvelopeKeepsItUnlessTheQueueAsksForData() {
        app.with("queue.tree.cloudevents", "data").start(Handlers.class);

        assertThat(structured("envelope", EVENT).payload()).isEqualTo(new Envelope("evt-1", new Order("A-7")));
        Seen map = structured("map", EVENT);
        assertThat(map.payload().toString()).contains("specversion=1.0", "data={id=A-7}");
        assertThat(map.id()).isEqualTo("/shop evt-1");
        assertThat(structured("tree", EVENT).payload()).hasToString("{\"id\":\"A-7\"}");
    }

    @Test
    void onlyTheContentTypeMarksAnEnvelopeAndTheMessagesOwnIdWins() {
        app.start(Handlers.class);

        assertThat(handle("map", EVENT).id()).isNull();
        assertThat(handle("order", EVENT, "content-type", STRUCTURED, "waybill-id", "own")
                        .id())
                .isEqualTo("own");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ce-", "CE-", "cloudEvents_", "cloudEvents:", "ce_"})
    void theAttributesOfABinaryEventAreItsHeaders(String prefix) {
        app.start(Handlers.class);
        Seen seen = handle(
                "order",
                "{'id':'A-7'}",
                prefix + "specversion",
                "1.0",
                prefix + "id",
                "evt-1",
                prefix + "source",
                "/shop",
                prefix + "partitionkey",
                "50%25");

        assertThat(seen.payload()).isEqualTo(new Order("A-7"));
        assertThat(seen.id()).isEqualTo("/shop evt-1");
        assertThat(seen.headers().header("ce-partitionkey")).isEqualTo("50%25");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'data':null}                          | the body is empty
            'data':{'id':'a'},'data_base64':'AQ'} | its data twice
            'data_base64':'!'}                    | not Base64
            'data':{'id':'a'},'ID':'evt-2'}       | two spellings of 'id'
            'data':{'id':'a'},'id':'evt-2'}       | 'id' is repeated
            'data':{'id':'a'}} x                  | text follows
            'data':{'id':'a'                      | ends early
            'data':{'order':1}}                   | is a property of Order
            """)
    void aBrokenEventIsADeadLetterWithItsEnvelope(String rest, String words) {
        String json = (HEAD + rest).replace('\'', '"');
        app.start(Handlers.class).publish("order", json, "content-type", STRUCTURED);

        DeadLetter dead = app.awaitDead("order", 1).get(0);
        assertThat(dead.reason()).isEqualTo(Reasons.INVALID_PAYLOAD);
        assertThat(dead.error()).contains(words);
        assertThat(dead.bytes()).asString(UTF_8).isEqualTo(json);
    }

    @Test
    void aBatchAndTooManyAttributesAreRefused() {
        String many = IntStream.range(0, 300).mapToObj(i -> "'a" + i + "':1,").collect(Collectors.joining());
        app.start(Handlers.class)
                .publish(
                        "list",
                        ("[" + EVENT + "]").replace('\'', '"'),
                        "content-type",
                        "application/cloudevents-batch+json");
        app.publish("order", (HEAD + many + "'data':{}}").replace('\'', '"'), "content-type", STRUCTURED);

        assertThat(app.awaitDead("list", 1).get(0).error()).contains("batch of CloudEvents");
        assertThat(app.awaitDead("order", 1).get(0).error()).contains("more than 256 attributes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"binary", "structured"})
    void aClientSendsEveryContentInEitherMode(String mode) {
        Events events = app.with("client.cloudevents", mode)
                .with("queue.concurrency", "1")
                .start(Handlers.class, Events.class)
                .get(Events.class);

        events.order(new Order("A-7"), Headers.of("CE-Subject", "a b").with("tenant", "acme"));
        Seen order = app.script.awaitSeen(Seen.class, 1).get(0);
        events.text("é\"");
        events.binary(new byte[] {0, -1});
        events.ping();

        assertThat(order.payload()).isEqualTo(new Order("A-7"));
        assertThat(order.headers().asMap())
                .containsEntry("ce-id", order.id())
                .containsEntry("ce-source", "/billing")
                .containsEntry("ce-type", "order")
                .containsEntry("ce-subject", "a b")
                .containsEntry("ce-datacontenttype", "application/json")
                .containsEntry("tenant", "acme");
        assertThat(app.script.awaitSeen(Seen.class, 3))
                .extracting(Seen::payload)
                .endsWith("é\"", new byte[] {0, -1});
        assertThat(app.script.awaitSeen(String.class, 1)).containsExactly("ping");
        assertThatThrownBy(() -> events.order(new Order("a"), Headers.of("ce-data", "x")))
                .hasMessageContaining("'ce-data' names no attribute");
    }

    @Test
    void mistakesInTheKeysFailDeployment() {
        assertThat(app.with("client.ask.cloudevents", "binary")
                        .with("client.order.cloudevents", "yes")
                        .with("client.cloudevents-source", "my shop")
                        .with("queue.cloudevents", "structured")
                        .failure(Handlers.class, Events.class))
                .contains("is for events", "[off, binary, structured]", "is no URI", "[auto, data]");
    }
}
