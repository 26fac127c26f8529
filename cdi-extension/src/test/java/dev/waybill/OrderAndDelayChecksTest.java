package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keys, delays, topics and broadcasts that cannot work are refused, at deployment or at the call. */
class OrderAndDelayChecksTest {
    @AutoClose
    final TestApp app = new TestApp().with("client.require-consumer", "false");

    record Named(@OrderingKey String name) {}

    record Priced(@OrderingKey double price) {}

    record Twice(@OrderingKey long one, @OrderingKey long two) {}

    @MessageClient
    interface Wrong {
        @MessagePattern("ask")
        String delayedRequest(String question, @Delay Duration delay);

        @EventPattern("a")
        void millis(String text, @Delay long delay);

        @EventPattern("b")
        void twoKeys(String text, @OrderingKey String one, @OrderingKey String two);

        @EventPattern("c")
        void priced(Priced event);

        @EventPattern("d")
        void twice(Twice event);

        @EventPattern("e")
        @Broadcast
        void broadcast(String text);

        @EventPattern(value = "f", topic = "one")
        void here(String text);

        @EventPattern(value = "f", topic = "two", version = 2)
        void there(String text);

        @EventPattern(value = "g", topic = "no topic")
        void spaced(String text);

        @EventPattern(value = "h", topic = "ask")
        void onARequest(String text);
    }

    @ApplicationScoped
    static class WrongHandlers {
        @MessagePattern("who")
        @Broadcast
        String who(Wrong client) {
            return "";
        }

        @EventPattern("keyed")
        void keyed(@OrderingKey String id) {}
    }

    @MessageClient
    interface Calls {
        @EventPattern("named")
        void named(Named event);

        @EventPattern("named")
        void later(Named event, @Delay Duration delay);

        @EventPattern("named")
        void at(Named event, @Delay Instant time);

        @EventPattern("id")
        void id(@OrderingKey long id);
    }

    @ApplicationScoped
    static class Handlers {
        final List<String> seen = new CopyOnWriteArrayList<>();

        List<String> seen() {
            return seen;
        }

        @EventPattern("id")
        void id(MessageContext<Long> message, Calls calls) {
            seen.add(message.key() + " " + message.payload());
        }

        @EventPattern("evict")
        @Broadcast
        void evict(String name) {}

        @EventPattern(value = "orders.one", topic = "orders")
        void one(String text) {}

        @EventPattern(value = "orders.two", topic = "orders")
        void two(String text) {}

        @MessagePattern("ask")
        String ask(String text) {
            return text;
        }
    }

    @Test
    void eachWrongAnnotationIsNamedWithItsFix() {
        assertThat(app.failure(WrongHandlers.class, Wrong.class))
                .contains(
                        "has @Delay on a request",
                        "has @Delay on a long; put it on a Duration or an Instant",
                        "has @OrderingKey on 2 parameters",
                        "has @OrderingKey on 'price'",
                        "has @OrderingKey on each of [one, two]",
                        "has @Broadcast, which only handlers do",
                        "give a pattern one topic",
                        "has a wrong topic: 'no topic'",
                        "uses 'ask' as a request",
                        "has @Broadcast on a request",
                        "has @OrderingKey on a parameter, which only clients do");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
         queue.evict.inbox| default          | would let only one replica run a @Broadcast handler
         queue.evict.pause-after-failures| 2 | is for events that a broker keeps for the group
         queue.ask.ordered| true             | is for events
         queue.id.pause-after-failures| 5    | must be below the max-attempts of 5
         queue.id.ignore| other              | is for topics
         queue.orders.ignore| orders.*       | must list exact patterns
         queue.id.max-attempts| forever      | write digits only, or unlimited
         consume| orders.one                 | lists only some patterns of the topic
         """)
    void aKeyThatCannotWorkIsNamed(String key, String value, String expected) {
        assertThat(app.with(key, value).failure(Handlers.class, Calls.class)).contains("waybill." + key, expected);
    }

    @Test
    void aBadKeyOrDelayFailsItsCall() {
        Calls calls = app.start(Handlers.class, Calls.class).get(Calls.class);
        Named named = new Named("a");

        assertThatThrownBy(() -> calls.named(new Named(null)))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("key of 'named' is null");
        assertThatThrownBy(() -> calls.named(new Named(" "))).hasMessageContaining("is blank");
        assertThatThrownBy(() -> calls.named(new Named("x".repeat(1 << 20))))
                .hasMessageContaining("has 1048576 characters; use 256 at most");
        assertThatThrownBy(() -> calls.later(named, Duration.ofSeconds(Long.MAX_VALUE)))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("a year at most");
        assertThatThrownBy(() -> calls.at(named, Instant.MAX))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("a year at most");
        assertThatCode(() -> calls.at(named, Instant.MIN)).doesNotThrowAnyException();
    }

    @Test
    void aKeyThatIsSentAloneIsAlsoThePayload() {
        app.with("queue.id.max-attempts", " Unlimited ")
                .start(Handlers.class, Calls.class)
                .get(Calls.class)
                .id(7);

        await().untilAsserted(() -> assertThat(app.get(Handlers.class).seen()).containsExactly("7 7"));
    }

    record Envelope<T>(@OrderingKey T id) {}

    @MessageClient
    interface Enveloping {
        @EventPattern("by.id")
        void byId(Envelope<UUID> event);

        @EventPattern("by.price")
        void byPrice(Envelope<Double> event);

        @EventPattern("by.name")
        void byName(Named event);
    }

    @ApplicationScoped
    static class EnvelopeSender {
        @Inject
        Enveloping client;
    }

    @Test
    void aGenericKeyIsJudgedByItsValue() {
        Enveloping client = app.start(Handlers.class, Enveloping.class, EnvelopeSender.class)
                .get(Enveloping.class);

        assertThatCode(() -> client.byId(new Envelope<>(UUID.randomUUID()))).doesNotThrowAnyException();
        assertThatThrownBy(() -> client.byPrice(new Envelope<>(1.5)))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("is a java.lang.Double; use a String");
    }

    @Test
    void aKeysLengthIsCountedInCharacters() {
        Enveloping client = app.start(Handlers.class, Enveloping.class, EnvelopeSender.class)
                .get(Enveloping.class);
        String parcel = Character.toString(0x1F4E6);

        assertThatCode(() -> client.byName(new Named(parcel.repeat(256)))).doesNotThrowAnyException();
        assertThatThrownBy(() -> client.byName(new Named(parcel.repeat(257))))
                .hasMessageContaining("has 257 characters");
    }

    @Test
    void retryLaterTakesNullAsNoDelayOfItsOwn() {
        assertThat(new RetryLater(null).delay()).isZero();
    }
}
