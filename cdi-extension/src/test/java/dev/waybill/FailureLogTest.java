package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.support.Logs;
import dev.waybill.support.Shop;
import dev.waybill.support.TestApp;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.validation.constraints.Size;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailureLogTest {
    /** Stands for a logging library's MDC, which a log handler reads on the thread of the record. */
    static final ThreadLocal<String> MDC = new ThreadLocal<>();

    final ManualTime time = new ManualTime();

    @AutoClose
    final TestApp app = new TestApp()
            .with(Timekeeper.class, time)
            .with("queue.autostart", "false")
            .with("queue.max-attempts", "1");

    @AutoClose
    final Logs logs = new Logs(() -> MDC.get() == null ? "" : " [" + MDC.get() + "]");

    @Priority(1)
    @ApplicationScoped
    static class Tenants implements DeliveryMiddleware {
        @Override
        public void around(DeliveryChain chain) throws Exception {
            MDC.set(chain.messages().get(0).header("tenant"));
            try {
                chain.proceed();
            } finally {
                MDC.remove();
            }
        }
    }

    record Card(
            @Size(max = 4, message = "secret-4111 is too long")
            String number,

            Map<String, Integer> limits) {
        Card {
            if ("stolen-4111".equals(number)) {
                throw new IllegalArgumentException(number);
            }
        }
    }

    @ApplicationScoped
    static class Cards {
        @EventPattern("cards")
        void card(Card card, @Header("pin") Optional<Integer> pin) {}
    }

    private void fail(int events) {
        for (int id = 1; id <= events; id++) {
            app.publish(Shop.CREATED, "{\"id\":" + id + "}", "waybill-id", "m" + id, "tenant", "t" + id);
        }
        app.get(Consumers.class).create().drainOnce();
    }

    private List<String> lines(String part) {
        return logs.lines().stream().filter(line -> line.contains(part)).toList();
    }

    @Test
    void eachNewKindIsLoggedAtOnceWithItsHandlerMessageCausesAndContext() {
        app.start(Shop.and(Tenants.class)).script.step = message -> {
            if (message.payload().id() == 1) {
                throw new IllegalStateException("rate table not loaded", new IOException("disk gone"));
            }
            throw new NullPointerException("no rate");
        };

        fail(2);

        assertThat(lines("The handler of"))
                .satisfiesExactly(
                        first -> assertThat(first)
                                .contains("'orders.created' (id m1, attempt 1)", "Shop$Handlers.created(")
                                .contains("IllegalStateException: rate table not loaded\n\tat ")
                                .contains("\nCaused by: java.io.IOException: disk gone")
                                .endsWith(" [t1]"),
                        second -> assertThat(second)
                                .contains("(id m2,", "NullPointerException: no rate")
                                .endsWith(" [t2]"));
    }

    @Test
    void deadLettersHaveALineEachAndTheirKindOneStackTrace() {
        app.start(Shop.BEANS).script.step = message -> {
            throw new IllegalStateException(
                    "no rate for order " + message.payload().id());
        };

        fail(1000);

        assertThat(lines("\tat ")).hasSize(1);
        assertThat(lines("is a dead letter"))
                .hasSize(1000)
                .allSatisfy(line -> assertThat(line).hasSizeLessThan(300))
                .anyMatch(line -> line.contains("(id m700,") && line.endsWith("no rate for order 700"));
    }

    @Test
    void repeatsAreCountedAndReportedAfterHalfAMinuteOrAtTheStop() {
        app.start(Shop.BEANS).script.step = message -> {
            throw new IllegalStateException("down");
        };
        fail(5);
        assertThat(lines("The handler of")).hasSize(1);

        time.advance(Duration.ofSeconds(30));
        fail(3);
        app.close();

        assertThat(lines("The handler of"))
                .map(line -> line.replaceFirst("(?s)The handler of.*\\(id (m.).*", "$1"))
                .containsExactly(
                        "WARNING m1",
                        "WARNING 4 more like this within 30s: m5",
                        "WARNING m1",
                        "WARNING 2 more like this within 30s: m3");
        assertThat(lines("\tat ")).hasSize(1);
    }

    @Test
    void anExceptionsMessageIsBoundedAndForgesNoLine() {
        String forged = "x\r\nWARNING forged\u2028\u001b[2J" + "y".repeat(100_000);
        app.start(Shop.BEANS).script.step = message -> {
            Exception failure = new IllegalStateException(forged, new IOException(forged));
            failure.addSuppressed(new IOException(forged));
            throw failure;
        };

        fail(1);

        assertThat(lines("forged")).hasSize(2).allSatisfy(record -> {
            assertThat(record).hasSizeLessThan(20_000).doesNotContain("\r", "\u2028", "\u001b");
            assertThat(record.lines().skip(1)).allMatch(line -> line.matches("(\tat |Caused by: |Suppressed: ).*"));
        });
    }

    @Test
    void messagesCanBeLeftOut() {
        app.with("log.exception-messages", "false").start(Shop.BEANS).script.step = message -> {
            throw new IllegalStateException("card 4111", new IOException("card 4111"));
        };

        fail(2);
        app.close();

        assertThat(lines("java.io.IOException")).hasSize(4);
        assertThat(lines("card 4111")).isEmpty();
    }

    @Test
    void whatADriverSaysBelowWaybillsOwnExceptionIsLeftOut() {
        app.start(Shop.BEANS).script.step = message -> {
            throw new TransportUnavailableException("not written to the outbox", new SQLException("row (card 4111)"));
        };

        fail(1);

        assertThat(lines("not written to the outbox")).hasSize(2).allMatch(line -> line.contains("SQLException"));
        assertThat(lines("card 4111")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"number":"secret-4111"}        | 1           | number breaks @Size
            {"number":"stolen-4111"}        | 1           | at $: the payload's type refused it
            {"number":["secret-4111"]}      | 1           | at $.number: expected text
            {"limits":{"key-4111":"x-4111"}} | 1           | at $.limits.*: expected a number
            {"number":"1"}                  | secret-4111 | The header 'pin' is no valid Integer
            """)
    void anInvalidPayloadNamesThePropertyButNoValue(String body, String pin, String expected) {
        app.start(Cards.class).publish("cards", body, "pin", pin, "waybill-id", "m1");

        app.get(Consumers.class).create().drainOnce();

        assertThat(lines("invalid-payload"))
                .singleElement()
                .asString()
                .contains("Cards.card(", expected)
                .doesNotContain("4111");
    }
}
