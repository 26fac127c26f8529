package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Wire;
import dev.waybill.support.Logs;
import dev.waybill.support.Shop;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;

/** Whatever text a header holds, it reaches its handler as it was sent, and a log as one harmless line. */
class WireTextPropertiesTest {
    private final TestApp app = new TestApp().with("queue.orders.created.autostart", "false");
    private Logs logs;

    @MessageClient
    interface Mirror {
        @MessagePattern("mirror")
        List<String> reflect(
                String name,
                Headers text,
                @Header("n") long number,
                @Header("d") double fraction,
                @Header("b") BigDecimal decimal);
    }

    @ApplicationScoped
    static class Glass {
        @MessagePattern("mirror")
        List<String> reflect(
                MessageContext<String> name,
                @Header("N") long number,
                @Header("D") double fraction,
                @Header("B") BigDecimal decimal) {
            return List.of(name.header(name.payload()), number + " " + fraction + " " + decimal);
        }
    }

    @BeforeProperty
    void deploy() {
        logs = new Logs();
        app.start(Shop.and(Mirror.class, Glass.class));
    }

    @AfterProperty
    void undeploy() {
        app.close();
        logs.close();
    }

    @Provide
    Arbitrary<String> names() {
        return Arbitraries.strings()
                .alpha()
                .numeric()
                .withChars("._-")
                .ofMaxLength(126)
                .map(rest -> "u-" + rest);
    }

    @Provide
    Arbitrary<String> controls() {
        return Arbitraries.strings()
                .withChars("\r\n\0\u001b\u0085\u2028\u202e{0}%s'")
                .ofMinLength(1)
                .ofMaxLength(600);
    }

    @Property(tries = 200, seed = "4107")
    void headersSurviveTheRoundTrip(
            @ForAll("names") String name,
            @ForAll String text,
            @ForAll long number,
            @ForAll double fraction,
            @ForAll BigDecimal decimal) {
        assertThat(app.get(Mirror.class)
                        .reflect(name.toUpperCase(Locale.ROOT), Headers.of(name, text), number, fraction, decimal))
                .containsExactly(text, number + " " + fraction + " " + decimal);
    }

    @Property(tries = 40, seed = "4108")
    void controlCharactersReachNeitherALogNorADeadLettersError(@ForAll("controls") String controls) {
        String text = "x" + controls + "x";
        int before = logs.lines().size();
        for (String header : List.of(Wire.PATTERN, Wire.VERSION, Wire.CONTENT_TYPE, "other")) {
            app.publish(Shop.CREATED, text, header, text, Wire.ID, text);
        }
        app.get(Consumers.class).create().drainOnce();

        List<String> errors =
                app.awaitDead(Shop.CREATED, 4).stream().map(DeadLetter::error).toList();
        app.get(DeadLetters.class).deleteAll(Shop.CREATED);
        assertThat(Stream.concat(errors.stream(), logs.lines().stream().skip(before)))
                .hasSize(8)
                .allSatisfy(line -> assertThat(line)
                        .doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Zl}]")
                        .hasSizeLessThan(700));
    }
}
