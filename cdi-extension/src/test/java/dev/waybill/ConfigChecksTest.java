package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.spi.Capabilities;
import dev.waybill.support.Logs;
import dev.waybill.support.Probe;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigChecksTest {
    @AutoClose
    final TestApp app = new TestApp();

    @AutoClose
    final Logs logs = new Logs();

    @ApplicationScoped
    static class User {
        @Inject
        Instance<Shop.Calls> calls;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            transport.url|                 | waybill.transport.url: is missing
            transport.url| amqp://u:hunter2@h | needs a transport that is not on the class path; add dev.waybill:waybill-rabbitmq
            transport.url| kafka://u:hunter2@h | selects no transport; start it with one of [memory:]
            transport.conect-timeout| 5s   | is unknown; the nearest valid key is waybill.transport.connect-timeout
            transport.audit.url| memory:   | configures 'audit', which waybill.transports omits
            transports| audit              | waybill.transport.audit.url: is missing
            group|                         | waybill.group: is missing
            group| waybill                 | is reserved for request queues
            group| a.b                     | 'a.b' is no name
            consume| orders.craeted        | lists 'orders.craeted', which has no handler
            queue.nobody.concurrency| 2    | configures the queue 'nobody', which has no handler; if it has one, its class is probably no bean
            queue.prefech| 2               | the nearest valid key is waybill.queue.prefetch
            queue.max_attempts| 2          | the nearest valid key is waybill.queue.max-attempts
            queue.concurrency| 0           | waybill.queue.concurrency: '0' is no whole number from 1 to 999999999; write digits only (set in
            queue.retry-delay| 0s          | '0s' must be positive
            queue.retry-delay| 500         | '500' is no duration
            queue.max-retry-delay| 10ms    | is below the retry-delay of 1s
            queue.max-message-size| big    | 'big' is no positive size
            queue.autostart| maybe         | 'maybe' is neither true nor false
            queue.transport| audit         | 'audit' names no transport
            queue.address| shared          | is shared by events and requests
            queue.lease| ${nothing}        | waybill.queue.lease: holds a ${...} expression that cannot be expanded
            client.timeout|                | waybill.client.order.get.timeout: is missing, and requests have no default
            client.nobody.timeout| 1s      | which no @MessageClient sends
            threads| green                 | 'green' is unknown; use one of [auto, platform, virtual]
            """)
    void aMistakeIsNamedWithItsFix(String key, String value, String expected) {
        assertThat(app.with(key, value).failure(Shop.and(User.class)))
                .contains(expected)
                .doesNotContain("hunter2");
    }

    @Test
    void aByteOrderMarkIsNamed() {
        assertThat(app.withRaw("\ufeffwaybill.grace", "1s").failure(Shop.BEANS))
                .contains("waybill.grace: is hidden by the byte order mark");
    }

    @Test
    void valuesTolerateSpacesAndLetterCase() {
        app.with("transport.url", " MEMORY: ")
                .with("consume", " orders.created , order.get, ")
                .with("group", "billing \r")
                .with("threads", " Platform")
                .with("grace", " PT2S ")
                .with("queue.autostart", "TRUE ")
                .with("queue.lease", "1.5 S")
                .with("queue.max-buffered", "2 mib")
                .start(Shop.BEANS);

        assertThat(app.get(Shop.Calls.class).get(new Order(1))).isEqualTo(new Order(1));
    }

    @Test
    void memoryIgnoresAnotherBrokersKeys() {
        app.with("transport.type", "rabbitmq")
                .with("transport.exchange", "shop")
                .with("transport.username", "shop")
                .start(Shop.BEANS);

        assertThat(app.get(Shop.Calls.class).get(new Order(1))).isEqualTo(new Order(1));
    }

    @Test
    void aClientThatNobodyInjectsNeedsNoTimeoutUntilItIsCalled() {
        app.with("client.timeout", null).start(Shop.BEANS);

        assertThatThrownBy(() -> app.get(Shop.Calls.class).get(new Order(1)))
                .hasMessageContaining("waybill.client.order.get.timeout");
    }

    @Test
    void anUnknownSystemPropertyIsOnlyLogged() {
        System.setProperty("waybill.queue.other.app.prefetch", "1");
        try {
            app.start(Shop.BEANS);
        } finally {
            System.clearProperty("waybill.queue.other.app.prefetch");
        }
        assertThat(logs.lines()).anyMatch(line -> line.startsWith("WARNING waybill.queue.other.app.prefetch"));
    }

    @ApplicationScoped
    static class Alike {
        @EventPattern("a.b")
        void dotted() {}

        @EventPattern("a-b")
        void dashed() {}
    }

    @Test
    void namesMustDifferAsEnvironmentVariables() {
        assertThat(app.failure(Alike.class))
                .contains("1 problem", "collides with waybill.queue.a-b.", "WAYBILL_QUEUE_A_B_");
    }

    @ApplicationScoped
    static class Pair {
        @EventPattern("a")
        void a() {}

        @EventPattern("b")
        void b() {}
    }

    @Test
    void patternsThatShareAnAddressShareAPolicy() {
        app.with("queue.address", "legacy")
                .with("queue.a.concurrency", "1")
                .with("queue.b.concurrency", "2")
                .with("consume", "a");

        assertThat(app.failure(Pair.class))
                .contains("differs from waybill.queue.a.concurrency", "list all in waybill.consume");
    }

    @Test
    void aTransportMayRequireAPrefetch() {
        Probe probe = new Probe(new ManualTime());
        probe.requiresPrefetch = true;

        assertThat(probe.under(app).failure(Shop.BEANS)).contains("waybill.queue.orders.created.prefetch: is missing");
    }

    @Test
    void aLossyTransportNeedsAnUndeliverableObserver() {
        Probe probe = new Probe(new ManualTime());
        probe.capabilities = new Capabilities(false, false, false);

        assertThat(probe.under(app).failure(Shop.BEANS))
                .contains("add an @Observes Undeliverable method", "which has no requests");
    }

    @Test
    void theStartupTableShowsWhatIsActive() {
        app.with("consume", Shop.CREATED).start(Shop.BEANS);

        assertThat(String.join("\n", logs.lines()))
                .containsPattern("contract +handler +queue +transport +state")
                .containsPattern(
                        "orders.created v1 json +Handlers.created +billing.orders.created +default \\(memory\\) +active")
                .containsPattern("order.get v1 json +Handlers.get +- +default \\(memory\\) +idle");
    }

    @Test
    void consumingNothingIsAWarning() {
        app.with("consume", null).with("group", null).start(Shop.BEANS);

        assertThat(logs.lines())
                .anyMatch(line -> line.startsWith("WARNING waybill.consume is unset") && line.contains("idle"));
    }

    @Test
    void aUrlUnderTheWrongKeyIsNotQuoted() {
        String report =
                app.with("queue.transport", "amqp://clerk:secret@localhost").failure(Shop.BEANS);

        assertThat(report)
                .contains("waybill.queue.transport: the value names no transport")
                .doesNotContain("secret");
    }
}
