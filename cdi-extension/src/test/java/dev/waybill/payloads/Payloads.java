package dev.waybill.payloads;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.InvalidMessageException;
import dev.waybill.JsonCustomizer;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.codec.Codecs;
import dev.waybill.internal.codec.JsonLibrary;
import dev.waybill.internal.report.Problems;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.assertj.core.api.Assertions;

/** The JSON codec of a type, as a deployment makes it. */
final class Payloads {
    private Payloads() {}

    static Codecs codecs(JsonCustomizer... customizers) {
        return new Codecs(
                JsonLibrary.JACKSON, List.of(customizers), List.of(), any -> Optional.empty(), new Problems());
    }

    static Codec handlerOf(Type type, JsonCustomizer... customizers) {
        return codecs(customizers).codec("json", type, true, problem -> {
            throw new AssertionError(problem);
        });
    }

    static List<String> problems(Type type, boolean reads) {
        List<String> problems = new ArrayList<>();
        codecs().codec("json", type, reads, problems::add);
        return problems;
    }

    /** Single quotes stand for double ones. */
    static Object read(Type type, String json, JsonCustomizer... customizers) {
        return handlerOf(type, customizers).decode(json.replace('\'', '"').getBytes(UTF_8), null);
    }

    static String refusal(Type type, String json, JsonCustomizer... customizers) {
        Throwable thrown = Assertions.catchThrowable(() -> read(type, json, customizers));
        assertThat(thrown).as("refusal of " + json).isInstanceOf(InvalidMessageException.class);
        // Jackson's own messages quote class names and features in backticks.
        assertThat(thrown.getMessage()).doesNotContain("`", "com.fasterxml", "Cannot ", "VALUE_");
        return thrown.getMessage();
    }

    static void assertRoundTrip(Object value, JsonCustomizer... customizers) {
        Codec client = codecs(customizers).codec("json", value.getClass(), false, problem -> {
            throw new AssertionError(problem);
        });
        assertThat(handlerOf(value.getClass(), customizers).decode(client.encode(value), null))
                .usingRecursiveComparison()
                .isEqualTo(value);
    }
}
