package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.codec.Codecs;
import dev.waybill.internal.codec.JsonLibrary;
import dev.waybill.internal.report.Problems;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.json.bind.annotation.JsonbDateFormat;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class HandlerChecksTest {
    @AutoClose
    final TestApp app = new TestApp();

    @ApplicationScoped
    static class Twice {
        @EventPattern("a")
        void first(Order order) {}

        @EventPattern("a")
        void second(Order order) {}
    }

    @Test
    void aDuplicateContractFailsEvenOnAnIdleQueue() {
        assertThat(app.with("consume", null).failure(Twice.class))
                .contains("Twice.first(Order): duplicate contract 'a v1 json'", "Twice.second(Order)");
    }

    @ApplicationScoped
    static class Unproxyable {
        @EventPattern("a")
        void handle(Order order) {}

        public final void fixed() {}
    }

    @Test
    void aHandlerThatTheContainerCannotProxyFailsAtDeployment() {
        assertThat(app.failure(Unproxyable.class)).contains("Unproxyable.handle(Order): its bean cannot be resolved");
    }

    static class NoBean implements DeliveryGuard, DeliveryMiddleware {
        @Override
        public boolean allows(InboundMessage message) {
            return true;
        }

        @Override
        public void around(DeliveryChain chain) {}
    }

    record Dated(@JsonbDateFormat("dd.MM.yyyy") LocalDate day) {}

    record Nested(List<Dated> days) {}

    record Loads(Class<?> type) {}

    @ApplicationScoped
    @SuppressWarnings({"unused", "rawtypes"})
    static class Faulty {
        @EventPattern("private")
        private void hidden(Order order) {}

        @EventPattern("static")
        static void shared(Order order) {}

        @EventPattern("generic")
        <T> void generic(T order) {}

        @EventPattern("returns")
        Order returns(Order order) {
            return order;
        }

        @EventPattern("stage")
        CompletionStage<Order> stage(Order order) {
            return null;
        }

        @EventPattern("parameter")
        void parameter(Order order, NoBean missing) {}

        @EventPattern("guard")
        @Guard(NoBean.class)
        void guard() {}

        @EventPattern("middleware")
        @Middleware(NoBean.class)
        void middleware() {}

        @EventPattern(value = "codec", content = "avro")
        void codec(Order order) {}

        @EventPattern(value = "text", content = "text")
        void text(Order order) {}

        @EventPattern("both")
        void asEvent() {}

        @MessagePattern(value = "both", version = 2)
        void asRequest() {}

        @EventPattern("two words")
        void spaced() {}

        @EventPattern("orders.dead")
        void dead() {}

        @EventPattern(value = "version", version = 0)
        void version() {}

        @EventPattern("header")
        void header(@Header("when") Instant when) {}

        @MessagePattern("batch")
        void batch(Batch<Order> orders) {}

        @EventPattern("batch.header")
        void batchHeader(Batch<Order> orders, @Header("tenant") String tenant) {}

        @EventPattern("raw")
        void raw(MessageContext message) {}

        @EventPattern("jsonb")
        void jsonb(Nested nested) {}

        @EventPattern("loads")
        void loads(Loads loads) {}
    }

    @MessageClient
    interface FaultyClient {
        @EventPattern("x")
        Order eventWithResult(Order order);

        @EventPattern("x")
        void twoPayloads(Order one, Order two);

        @EventPattern("x")
        void reserved(@Header("Waybill-Id") String id);

        void plain();
    }

    @Test
    void everyProblemIsInOneSortedReport() {
        String report = app.with("grace", "soon").failure(Faulty.class, FaultyClient.class);

        assertThat(report)
                .contains(
                        "Faulty.hidden(Order): is private",
                        "Faulty.shared(Order): is static",
                        "Faulty.generic(Object): is generic",
                        "Faulty.returns(Order): is an event method but returns",
                        "Faulty.stage(Order): is an event method but returns",
                        "Faulty.parameter(Order, NoBean): parameter 2 (",
                        "Faulty.guard(): names " + NoBean.class.getName() + ", which is no bean",
                        "Faulty.middleware(): names " + NoBean.class.getName(),
                        "Faulty.codec(Order): has the content 'avro', which no codec has",
                        "Faulty.text(Order): has the content 'text' but uses",
                        "Faulty.asRequest(): uses 'both' as a request, but",
                        "Faulty.spaced(): 'two words' is no pattern",
                        "Faulty.dead(): 'orders.dead' ends in the word 'dead'",
                        "Faulty.version(): has version 0",
                        "Faulty.header(Instant): header 'when' has the type java.time.Instant",
                        "Faulty.batch(Batch): takes a Batch of requests",
                        "Faulty.batchHeader(Batch, String): takes a Batch and a @Header",
                        "Faulty.raw(MessageContext): uses the raw type",
                        "Dated has @JsonbDateFormat, which Jackson would ignore; remove it, or set waybill.json=jsonb",
                        "Faulty.loads(Loads): uses",
                        "FaultyClient.eventWithResult(Order): is an event method but returns",
                        "FaultyClient.twoPayloads(Order, Order): takes 2 payloads",
                        "FaultyClient.reserved(String): 'Waybill-Id' is a header of Waybill or a broker",
                        "FaultyClient.plain(): has no pattern",
                        "waybill.grace: 'soon' is no duration");
        assertThat(report.lines()
                        .filter(line -> line.startsWith("  - "))
                        .distinct()
                        .toList())
                .hasSize(25)
                .isSorted();
    }

    static class NoConstructor {
        NoConstructor(String unused) {}

        @EventPattern("a")
        void handle() {}
    }

    @Test
    void aVisibleHandlerClassMustBeABean() {
        assertThat(app.with("consume", null).failure(NoConstructor.class))
                .contains("NoConstructor: has handlers but is no bean");
    }

    @Test
    void constraintsNeedAProvider() {
        List<String> problems = new ArrayList<>();
        Function<Class<?>, Optional<?>> noProvider = type -> {
            throw new jakarta.validation.NoProviderFoundException("no provider");
        };
        Codecs codecs = new Codecs(JsonLibrary.JACKSON, List.of(), List.of(), noProvider, new Problems());
        codecs.codec("json", String.class, true, problems::add);
        assertThat(problems).isEmpty();

        codecs.codec("json", Order.class, true, problems::add);
        assertThat(problems)
                .singleElement()
                .asString()
                .contains("has constraints that cannot be checked", "add a Bean Validation provider");
    }
}
