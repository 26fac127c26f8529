package dev.waybill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.codec.Codecs;
import dev.waybill.internal.codec.JsonLibrary;
import dev.waybill.internal.report.Problems;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.validation.constraints.Positive;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
    enum Size {
        SMALL
    }

    record Line(
            int count,
            Long cents,
            Byte tiny,
            Boolean paid,
            String note,
            Instant at,
            LocalDate day,
            Size size,
            List<Long> all) {
        Line {
            if ("refuse".equals(note)) {
                throw new IllegalArgumentException("refused by the constructor");
            }
        }
    }

    private static Codec codec(Type type, JsonCustomizer... customizers) {
        return new Codecs(JsonLibrary.JACKSON, List.of(customizers), List.of(), any -> Optional.empty(), new Problems())
                .codec("json", type, true, problem -> {
                    throw new AssertionError(problem);
                });
    }

    private static <T> T read(Class<T> type, String json) {
        return type.cast(codec(type).decode(json.getBytes(UTF_8), null));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"count":1.5}                        | $.count: expected a whole number
            {"count":3000000000}                 | out of range
            {"count":1e999999999}                | $.count
            {"count":null}                       | $.count: a required value is null
            {}                                   | $.count: a required value is null or missing
            {"count":"1 "}                       | $.count
            {"count":1,"count":2}                | 'count' is repeated
            {"count":1,"tiny":200}               | $.tiny
            {"count":1,"cents":1e19}             | $.cents
            {"count":1,"paid":"yes"}             | $.paid
            {"count":1,"paid":1}                 | $.paid
            {"count":1,"note":5}                 | $.note
            {"count":1,"note":"refuse"}          | refused by the constructor
            {"count":1,"at":1700000000}          | $.at: expected ISO-8601 text
            {"count":1,"at":"1700000000"}        | $.at: expected ISO-8601 text
            {"count":1,"at":"01/02/2024"}        | $.at
            {"count":1,"day":19000}              | $.day
            {"count":1,"day":"2024-02-30"}       | $.day
            {"count":1,"day":"2024-01-01T23:00:00Z"} | $.day
            {"count":1,"size":0}                 | $.size
            {"count":1,"all":[1,2.5]}            | $.all[1]
            {"count":1} x                        | Invalid JSON
            {"count":1}{"count":2}               | text follows the value
            null                                 | The payload is null
            ``                                   | the body is empty
            """)
    void nothingIsGuessed(String json, String message) {
        assertThatThrownBy(() -> read(Line.class, json))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"count\":1.0}",
                "\ufeff{\"count\":1}",
                "\r\n {\t\"count\" : 1 }\r\n",
                "{\"count\":1,\"new\":[{}]}",
                "{\"count\":10e-1}"
            })
    void harmlessVariationsAreAccepted(String json) {
        assertThat(read(Line.class, json).count()).isEqualTo(1);
    }

    @Test
    void aSpaceMayStandForTheT() {
        assertThat(read(Instant.class, "\"2030-01-02 03:04:05+01:00\"")).isEqualTo("2030-01-02T02:04:05Z");
    }

    @Test
    void aLargeWholeFloatKeepsEveryDigit() {
        assertThat(read(Long.class, "9007199254740993.0")).isEqualTo(9007199254740993L);
        assertThat(read(long[].class, "[1.0, 2]")).containsExactly(1, 2);
        assertThatThrownBy(() -> read(int[].class, "[1.5]")).isInstanceOf(InvalidMessageException.class);
        assertThatThrownBy(() -> read(int[].class, "[null]")).isInstanceOf(InvalidMessageException.class);
    }

    public static class Account {
        public long balance;
        public Account parent;
        private boolean open;

        public boolean isOpen() {
            return open;
        }

        public void setOpen(boolean open) {
            this.open = open;
        }
    }

    @Test
    void aPlainClassMayNotLeaveOutAPrimitive() {
        Account account =
                read(Account.class, "{\"balance\":2.0,\"parent\":{\"open\":false,\"balance\":1},\"open\":true}");
        assertThat(List.of(account.balance, account.parent.balance, account.isOpen()))
                .containsExactly(2L, 1L, true);

        assertThatThrownBy(() -> read(Account.class, "{\"parent\":{\"open\":false,\"balance\":1},\"open\":true}"))
                .hasMessageContaining("$.balance: a required value is null or missing");
        assertThatThrownBy(() -> read(Account.class, "{\"balance\":1,\"open\":null}"))
                .hasMessageContaining("$.open");
    }

    @Test
    void nestingIsBounded() {
        assertThat(read(Object.class, "[".repeat(200) + "]".repeat(200))).isInstanceOf(List.class);
        assertThatThrownBy(() -> read(Object.class, "[".repeat(1_000_000))).hasMessageContaining("nesting depth");
    }

    record Times(
            OffsetDateTime at,
            Duration took,
            @JsonFormat(shape = JsonFormat.Shape.NUMBER) Instant epoch) {}

    @Test
    void timesAreIsoTextUnlessAskedOtherwise() {
        Times times = new Times(
                OffsetDateTime.parse("2030-01-02T03:04:05+02:00"), Duration.ofSeconds(5), Instant.ofEpochSecond(7));
        String json = new String(codec(Times.class).encode(times), UTF_8);

        assertThat(json).startsWith("{\"at\":\"2030-01-02T03:04:05+02:00\",\"took\":\"PT5S\",\"epoch\":7");
        assertThat(read(Times.class, json)).isEqualTo(times);
    }

    record Renamed(
            @JsonbProperty("order_id") long id,
            @JsonbTransient String secret,
            String lastName) {}

    @Test
    void jsonbNamesAndCustomizersApply() {
        Codec codec =
                codec(Renamed.class, mapper -> mapper.setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE));
        byte[] json = codec.encode(new Renamed(1, "hidden", "x"));

        assertThat(new String(json, UTF_8)).isEqualTo("{\"order_id\":1,\"last_name\":\"x\"}");
        assertThat(codec.decode(json, null)).isEqualTo(new Renamed(1, null, "x"));
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes(@JsonSubTypes.Type(value = Card.class, name = "card"))
    interface Payment {}

    record Card(@Positive long cents) implements Payment {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    interface ByClassName {}

    @Test
    void subtypesGoByNameAndNeverByClass() {
        Codec codec = codec(new TypeReference<Map<String, List<Payment>>>() {}.getType());
        Map<String, List<Payment>> payments = Map.of("a", List.of(new Card(5)));

        assertThat(codec.decode(codec.encode(payments), null)).isEqualTo(payments);
        assertThatThrownBy(() -> codec.encode(Map.of("a", List.of(new Card(0)))))
                .hasMessageContaining("cents must be greater than 0");
        assertThatThrownBy(() -> codec(ByClassName.class)).hasMessageContaining("which JSON cannot be read into");
    }

    @Test
    void aDeclaredCharsetIsHonoured() {
        byte[] latin = "\"é\"".getBytes(StandardCharsets.ISO_8859_1);

        assertThat(codec(String.class).decode(latin, "Application/JSON; Charset=\"ISO-8859-1\""))
                .isEqualTo("é");
        assertThatThrownBy(() -> codec(String.class).decode(latin, null)).hasMessageContaining("UTF-8");
    }

    public static class Dated {
        @jakarta.json.bind.annotation.JsonbDateFormat("dd.MM.yyyy")
        public LocalDate day;
    }

    @Test
    void jsonbCanBeChosenInstead() {
        Codecs codecs = new Codecs(JsonLibrary.JSONB, List.of(), List.of(), any -> Optional.empty(), new Problems());
        List<String> problems = new ArrayList<>();
        Codec codec = codecs.codec("json", Dated.class, true, problems::add);

        Dated dated = (Dated) codec.decode("\ufeff{\"day\":\"02.01.2030\"}".getBytes(UTF_8), null);

        assertThat(dated.day).isEqualTo(LocalDate.of(2030, 1, 2));
        assertThat(codec.encode(dated)).asString(UTF_8).isEqualTo("{\"day\":\"02.01.2030\"}");
        assertThat(problems).isEmpty();
        codecs.close();
    }
}
