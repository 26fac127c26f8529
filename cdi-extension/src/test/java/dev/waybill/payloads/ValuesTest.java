package dev.waybill.payloads;

import static dev.waybill.payloads.Payloads.read;
import static dev.waybill.payloads.Payloads.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.waybill.JsonCustomizer;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.UUID;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValuesTest {
    enum Status {
        PAID,
        IN_PROGRESS,
        @JsonProperty("gone")
        @JsonAlias("lost")
        CANCELLED
    }

    enum Evolving {
        PAID,
        @JsonEnumDefaultValue
        UNKNOWN
    }

    enum Cased {
        Ab,
        AB
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Values(
            BigDecimal price,
            Long id,
            Double weight,
            Float ratio,
            OptionalInt count,
            Number any,
            Boolean paid,
            String note,
            UUID key,
            Status status,
            Evolving state,
            Cased cased,
            double[] sizes,
            List<String> tags,
            Map<Status, Integer> totals) {}

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            price  | '19.90'                | 19.90
            id     | '9007199254740993'     | 9007199254740993
            id     | '-1e3'                 | -1000
            weight | '0.1'                  | 0.1
            weight | 'NaN'                  | NaN
            weight | '-Infinity'            | -Infinity
            count  | '7'                    | OptionalInt[7]
            count  | 7.0                    | OptionalInt[7]
            any    | '1234567890123456.78'  | 1234567890123456.78
            paid   | 'True'                 | true
            status | 'paid'                 | PAID
            status | 'InProgress'           | IN_PROGRESS
            status | 'in-progress'          | IN_PROGRESS
            status | 'LOST'                 | CANCELLED
            state  | 'paid'                 | PAID
            state  | 'refunded'             | UNKNOWN
            cased  | 'AB'                   | AB
            totals | {'PAID':'1'}           | {PAID=1}
            """)
    void whatHasOneReadingGetsIt(String property, String json, String value) {
        assertThat(read(Values.class, "{'" + property + "':" + json + "}"))
                .extracting(property)
                .hasToString(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            price  | '19,90'                | expected a number
            price  | '1,234.50'             | expected a number
            price  | ' 1'                   | expected a number
            price  | ''                     | expected a number
            price  | 'null'                 | expected a number
            id     | '007'                  | leading zeros
            id     | '1.5'                  | whole number
            id     | '9223372036854775808'  | fits Long
            id     | 9223372036854775808    | out of range
            id     | '1e999999999'          | whole number
            id     | true                   | expected a number
            weight | 1e999                  | out of range
            weight | '1d'                   | expected a number
            ratio  | 1e39                   | out of range
            count  | 1.5                    | whole number
            sizes  | [1,1e999]              | out of range
            sizes  | [null]                 | expected a number
            paid   | 'yes'                  | true or false
            paid   | 1                      | true or false
            note   | 5                      | in quotes
            key    | 'abc'                  | valid UUID
            status | 'refunded'             | [PAID, IN_PROGRESS, gone]
            status | 0                      | as text
            cased  | 'ab'                   | [Ab, AB]
            tags   | 'a'                    | an array
            totals | {'PAID':1,'paid':2}    | exactly one of [PAID
            totals | []                     | an object
            """)
    void whatHasTwoOrNoneIsRefusedWithItsPropertyAndFix(String property, String json, String words) {
        assertThat(refusal(Values.class, "{'" + property + "':" + json + "}")).contains("$." + property, words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'id':1,}           | trailing commas
            {'id':1} // why     | text follows
            {'id':1             | ends early
            {'id':1,'id':1}     | 'id' is repeated
            '{}'                | an object for Values
            [{'id':1}]          | an object for Values
            """)
    void aBrokenDocumentIsExplained(String json, String words) {
        assertThat(refusal(Values.class, json)).contains(words);
    }

    @Test
    void arraysOfNumbersFollowTheSameRules() {
        assertThat(read(float[].class, "[1,'2.5']")).isEqualTo(new float[] {1, 2.5f});
        assertThat(read(short[].class, "[" + "1,".repeat(99) + "'2']"))
                .asInstanceOf(InstanceOfAssertFactories.SHORT_ARRAY)
                .hasSize(100)
                .endsWith(2);
    }

    @Test
    void untypedFractionsKeepTheirDigits() {
        String json = "{'big':1234567890123456.78,'huge':[1e400],'small':19.90,'long':0.30000000000000004,'whole':1}";

        assertThat(read(Map.class, json))
                .isEqualTo(Map.of(
                        "big",
                        new BigDecimal("1234567890123456.78"),
                        "huge",
                        List.of(new BigDecimal("1e400")),
                        "small",
                        19.9,
                        "long",
                        0.30000000000000004,
                        "whole",
                        1));
        JsonNode tree = (JsonNode) read(JsonNode.class, json);
        assertThat(tree.get("big").decimalValue()).isEqualTo("1234567890123456.78");
        assertThat(tree.get("small").isDouble()).isTrue();
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
    sealed interface Entry {}

    record Loose(Object amount) implements Entry {}

    @Test
    void soDoThoseThatWaitForTheirSubtypesName() {
        assertThat(read(Entry.class, "{'amount':1234567890123456.78,'@type':'Loose'}"))
                .isEqualTo(new Loose(new BigDecimal("1234567890123456.78")));
        assertThat(read(Entry.class, "{'amount':0.5,'@type':'Loose'}")).isEqualTo(new Loose(0.5));
    }

    @Test
    void anApplicationsOwnDeserializerIsLeftAlone() {
        JsonCustomizer commas = mapper ->
                mapper.registerModule(new SimpleModule().addDeserializer(BigDecimal.class, new JsonDeserializer<>() {
                    @Override
                    public BigDecimal deserialize(JsonParser parser, DeserializationContext context)
                            throws IOException {
                        return new BigDecimal(parser.getText().replace(".", "").replace(',', '.'));
                    }
                }));

        assertThat(read(BigDecimal.class, "'1.234'", commas)).hasToString("1234");
    }
}
