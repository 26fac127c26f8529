package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.report.Problems;
import dev.waybill.spi.ServerUrl;
import dev.waybill.support.Shop;
import dev.waybill.support.TestApp;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings as people type them. */
class TypedSettingsTest {
    private static final Map<String, Integer> PORTS = Map.of("amqp", 5672);

    private static String read(String key, String value, Function<String, String> parser) {
        Map<String, String> all = Map.of("waybill." + key, value, "SECRET", "a$$b\\$c\n", "INDIRECT", "${SECRET}");
        Problems problems = new Problems();
        Optional<String> read = new Settings(
                        new SmallRyeConfigBuilder()
                                .addDefaultInterceptors()
                                .withSources(new PropertiesConfigSource(all, "test", 100))
                                .build(),
                        problems)
                .root()
                .get(key, parser);
        return read.orElseGet(problems::report);
    }

    static Stream<Arguments> passwords() {
        return Stream.of(
                Arguments.of("pa$$word", "pa$$word"),
                Arguments.of("$$$ \\$ $", "$$$ \\$ $"),
                Arguments.of(" 'quoted' ", " 'quoted' "),
                Arguments.of("secret\r\n", "secret"),
                Arguments.of("${SECRET}", "a$$b\\$c"),
                Arguments.of("$$-${INDIRECT:other}-${UNSET:fallback}", "$$-a$$b\\$c-fallback"),
                Arguments.of("\\${SECRET}", "${SECRET}"));
    }

    @ParameterizedTest
    @MethodSource("passwords")
    void aPasswordIsTakenAsItIsButForAFinalLineBreak(String typed, String password) {
        assertThat(read("transport.password", typed, Function.identity())).isEqualTo(password);
        assertThat(read("transport.tls.key-store-password", typed, Function.identity()))
                .isEqualTo(password);
    }

    @Test
    void soIsOneInAUrlAndAnUnknownReferenceIsReported() {
        assertThat(read("transport.url", "amqp://ann:${SECRET}@mq", Values::text))
                .isEqualTo("amqp://ann:a$$b\\$c@mq");
        assertThat(read("transport.password", "${UNSET}", Values::text)).contains("cannot be expanded");
    }

    @Test
    void quotesAroundAValueAreNoPartOfIt() {
        try (TestApp app = new TestApp()) {
            app.with("transport.url", "\"memory:" + app.brokerName() + "\"")
                    .with("consume", "'orders.created, order.get'")
                    .with("client.timeout", "\"20s\"")
                    .start(Shop.BEANS);

            assertThat(app.get(Shop.Calls.class).get(new Shop.Order(1))).isEqualTo(new Shop.Order(1));
        }
        assertThat(Values.list("'a', 'b'")).containsExactly("a", "b");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "amqp://ann:p@ss@one,ann:p@ss@two/sales",
                "amqp://ann:p@ss@one, AMQP://ann:p@ss@two/sales",
                "amqp://ann:p@ss@one/sales,amqp://ann:p@ss@two/sales"
            })
    void eachHostMayRepeatTheLogin(String url) {
        assertThat(ServerUrl.parse(url, PORTS)).isEqualTo(ServerUrl.parse("amqp://ann:p@ss@one,two/sales", PORTS));
    }

    @Test
    void whatAUrlCannotSayIsRefusedWithItsFix() {
        assertThatThrownBy(() -> ServerUrl.parse("amqp://ann:a@one,amqp://bob:b@two", PORTS))
                .hasMessageContaining("give it once");
        assertThatThrownBy(() -> ServerUrl.parse(
                        "amqp://mq?s3cret=1&Heartbeat=30&connection_timeout=5",
                        PORTS,
                        Map.of("heartbeat", "heartbeat-seconds")))
                .hasMessageContainingAll("remove them", "key heartbeat-seconds", "key connect-timeout")
                .hasMessageNotContaining("s3cret");
    }
}
