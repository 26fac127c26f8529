package dev.waybill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.config.Values;
import dev.waybill.spi.ServerUrl;
import dev.waybill.spi.Text;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class ConfigPropertiesTest {
    private static final Map<String, Integer> PORTS = Map.of("amqp", 5672);

    /** Respells a value as a person might: other letter case, and stray spaces. */
    @Provide
    Arbitrary<UnaryOperator<String>> spellings() {
        Arbitrary<String> spaces =
                Arbitraries.strings().withChars(" \t\r\u00a0").ofMaxLength(2);
        return Combinators.combine(spaces, spaces, Arbitraries.of(true, false))
                .as((before, after, upper) -> value ->
                        before + (upper ? value.toUpperCase(Locale.ROOT) : value.toLowerCase(Locale.ROOT)) + after);
    }

    @Provide
    Arbitrary<String> nearMisses() {
        return Arbitraries.oneOf(
                Arbitraries.strings().withChars("0199.,-+ msPTHdkiB").ofMaxLength(24), Arbitraries.strings());
    }

    @Property(tries = 300, seed = "4102")
    void everySpellingOfADurationGivesTheSame(
            @ForAll @LongRange(min = 1, max = 315_360_000_000L) long millis,
            @ForAll("spellings") UnaryOperator<String> spell) {
        Duration duration = Duration.ofMillis(millis);

        assertThat(Stream.of(
                                millis + "ms",
                                millis + " ms",
                                BigDecimal.valueOf(millis, 3) + "s",
                                duration.toString(),
                                Text.of(duration))
                        .map(spell)
                        .map(Values::duration))
                .containsOnly(duration);
    }

    @Property(tries = 300, seed = "4103")
    void everySpellingOfASizeGivesTheSame(
            @ForAll @IntRange(min = 1, max = 1_000_000) int mebibytes,
            @ForAll("spellings") UnaryOperator<String> spell) {
        long bytes = (long) mebibytes << 20;

        assertThat(Stream.of(bytes + "", bytes + "B", (bytes >> 10) + " KiB", mebibytes + "MiB")
                        .map(spell)
                        .map(Values::size))
                .containsOnly(bytes);
    }

    @Property(tries = 1000, seed = "4104")
    void anyTextIsAPositiveAmountOrIsRefusedWithAFix(@ForAll("nearMisses") String text) {
        for (ToLongFunction<String> parser : List.<ToLongFunction<String>>of(
                Values::size, Values::count, value -> Values.duration(value).toMillis())) {
            try {
                assertThat(parser.applyAsLong(text)).isPositive();
            } catch (IllegalArgumentException refusal) {
                assertThat(refusal).hasMessageFindingMatch("; (write|use) ");
            }
        }
    }

    @Property(tries = 300, seed = "4105")
    void anyEscapedLoginSurvivesAUrl(
            @ForAll String user, @ForAll String password, @ForAll @IntRange(min = 1, max = 65_535) int port) {
        ServerUrl url = ServerUrl.parse(
                "AMQP://" + escaped(user) + ":" + escaped(password) + "@one:" + port + ",two/host", PORTS);

        assertThat(url.username()).isEqualTo(user);
        assertThat(url.password()).isEqualTo(password);
        assertThat(url).hasToString("amqp://one:" + port + ",two:5672/host");
    }

    @Provide
    Arbitrary<String> punctuation() {
        return Arbitraries.strings().withChars(":/@?#%,[] a1").ofMaxLength(5);
    }

    @Property(tries = 1000, seed = "4106")
    void anUnescapedPasswordIsNeverShown(@ForAll("punctuation") String before, @ForAll("punctuation") String after) {
        try {
            assertThat(ServerUrl.parse("amqp://clerk:" + before + "secret" + after + "@one", PORTS))
                    .hasToString("amqp://one:5672");
        } catch (IllegalArgumentException refusal) {
            assertThat(refusal).hasNoCause().hasMessageNotContaining("secret");
        }
    }

    private static String escaped(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
