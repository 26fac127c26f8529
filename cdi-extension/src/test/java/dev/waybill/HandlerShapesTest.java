package dev.waybill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.support.Script;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.TestApp;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class HandlerShapesTest {
    @AutoClose
    final TestApp app = new TestApp();

    enum Level {
        LOW,
        HIGH
    }

    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    @interface Audited {}

    @Audited
    @Interceptor
    @Priority(1)
    public static class Audit {
        @Inject
        Script script;

        @AroundInvoke
        Object around(InvocationContext call) throws Exception {
            script.note("intercepted");
            return call.proceed();
        }
    }

    abstract static class Echo<T> {
        @MessagePattern("echo")
        protected List<T> echo(List<T> values) {
            return values;
        }
    }

    @Dependent
    static class Sources {
        @Produces
        @Named("greeting")
        String greeting() {
            return "hello";
        }
    }

    @ApplicationScoped
    static class Reversed implements PayloadCodec {
        @Override
        public String token() {
            return "reversed";
        }

        @Override
        public byte[] encode(Object value, Type type) {
            return new StringBuilder((String) value).reverse().toString().getBytes(UTF_8);
        }

        @Override
        public Object decode(byte[] bytes, Type type) {
            return new StringBuilder(new String(bytes, UTF_8)).reverse().toString();
        }
    }

    @ApplicationScoped
    static class Shapes extends Echo<Order> {
        @Inject
        Script script;

        @MessagePattern("headers")
        String headers(
                @Header("n") int n,
                @Header("on") boolean on,
                @Header("id") UUID id,
                @Header("level") Optional<Level> level) {
            return n + " " + on + " " + id + " " + level;
        }

        @Audited
        @MessagePattern("beans")
        String beans(
                @Named("greeting") String greeting,
                Instance<Script> script,
                Calls calls,
                jakarta.enterprise.event.Event<Level> levels) {
            levels.fire(Level.LOW);
            script.get().note("ran");
            return greeting + calls.maybe("!").orElseThrow();
        }

        @MessagePattern(value = "maybe", content = "text")
        Optional<String> maybe(String text) {
            return text.equals("none") ? Optional.empty() : Optional.of(text);
        }

        void observe(@Observes Level level) {
            script.note(level);
        }

        @MessagePattern("nothing")
        Order nothing() {
            return null;
        }

        @MessagePattern(value = "custom", content = "reversed")
        String custom(MessageContext<String> message) {
            return message.payload() + " " + message.header("Content-Type");
        }

        @EventPattern("later")
        CompletionStage<Void> later() {
            CompletableFuture<Void> stage = new CompletableFuture<>();
            script.note(stage);
            return stage;
        }

        @EventPattern(value = "versions", content = "text")
        void one(String text) {
            script.note("v1 " + text);
        }

        @EventPattern(value = "versions", version = 2, content = "binary")
        void two(byte[] bytes) {
            script.note("v2 " + bytes.length);
        }
    }

    @MessageClient
    interface Calls {
        @MessagePattern("echo")
        List<Order> echo(List<Order> orders);

        @MessagePattern("headers")
        String typed(
                @Header("N") int n,
                @Header("on") Boolean on,
                @Header("id") UUID id,
                @Header("level") Optional<Level> level);

        @MessagePattern("headers")
        String loose(Headers headers);

        @MessagePattern("beans")
        String beans();

        @MessagePattern(value = "maybe", content = "text")
        Optional<String> maybe(String text);

        @MessagePattern("nothing")
        Order nothing();

        @MessagePattern(value = "custom", content = "reversed")
        String custom(String text);

        @EventPattern("later")
        void later();
    }

    private Calls start() {
        return app.start(Shapes.class, Calls.class, Sources.class, Reversed.class, Audit.class, Shop.Recorder.class)
                .get(Calls.class);
    }

    @Test
    void anInheritedHandlerKnowsItsTypeArguments() {
        Calls calls = start();

        assertThat(calls.echo(List.of(new Order(1)))).containsExactly(new Order(1));
        assertThatThrownBy(() -> calls.echo(List.of(new Order(1), new Order(0))))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("[1].id must be greater than 0");
    }

    @Test
    void headersAreConvertedOrMakeTheMessageInvalid() {
        Calls calls = start();
        UUID id = UUID.randomUUID();
        Headers good = Headers.of(Map.of("n", " 7 ", "ON", "False", "id", id.toString(), "level", "high"));

        assertThat(calls.typed(1, true, id, Optional.empty())).isEqualTo("1 true " + id + " Optional.empty");
        assertThat(calls.loose(good)).isEqualTo("7 false " + id + " Optional[HIGH]");
        assertThatThrownBy(() -> calls.typed(1, null, id, Optional.of(Level.LOW)))
                .hasMessage("The header 'on' is missing");
        Map.of("n", "1.5", "on", "yes", "id", "1-2-3-4-5", "level", "medium")
                .forEach((name, bad) -> assertThatThrownBy(() -> calls.loose(good.with(name, bad)))
                        .hasFieldOrPropertyWithValue("code", "invalid-payload")
                        .hasMessageStartingWith("The header '" + name + "' is no valid"));
    }

    @Test
    void beanParametersAndInterceptorsApply() {
        assertThat(start().beans()).isEqualTo("hello!");
        assertThat(app.script.journal()).containsExactly("intercepted", Level.LOW, "ran");
    }

    @Test
    void anEmptyTextIsNotAnEmptyOptional() {
        Calls calls = start();

        assertThat(calls.maybe("")).contains("");
        assertThat(calls.maybe("none")).isEmpty();
    }

    @Test
    void aNullResultIsAFailure() {
        assertThatThrownBy(start()::nothing).hasFieldOrPropertyWithValue("code", "handler-failed");
        assertThat(app.script.seen(HandlerFailed.class).get(0).cause()).hasMessageContaining("The payload is null");
    }

    @Test
    void aCodecBeanAddsAContent() {
        assertThat(start().custom("abc")).isEqualTo("abc application/x.reversed");
    }

    @Test
    void aPendingStageCountsAsARunningHandler() {
        Calls calls = start();
        calls.later();
        calls.later();
        CompletableFuture<?> first =
                app.script.awaitSeen(CompletableFuture.class, 1).get(0);

        first.completeExceptionally(new PermanentFailure("no"));

        CompletableFuture<?> second =
                app.script.awaitSeen(CompletableFuture.class, 2).get(1);
        second.complete(null);
        assertThat(app.script.journal().get(1)).isInstanceOf(HandlerFailed.class);
        assertThat(app.awaitDead("later", 1).get(0).reason()).isEqualTo("permanent-failure");
    }

    @Test
    void aForeignMessageTakesTheDefaultVersionAndItsOnlyContent() {
        app.with("queue.versions.default-version", "2");
        start();
        app.publish("versions", "abc");
        app.publish("versions", "\ufeffabc", "waybill-version", "1");

        assertThat(app.script.awaitSeen(String.class, 2)).containsExactly("v2 3", "v1 abc");
    }
}
