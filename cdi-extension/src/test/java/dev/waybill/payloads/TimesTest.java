package dev.waybill.payloads;

import static dev.waybill.payloads.Payloads.assertRoundTrip;
import static dev.waybill.payloads.Payloads.read;
import static dev.waybill.payloads.Payloads.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonFormat.Shape;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.waybill.JsonCustomizer;
import java.sql.Timestamp;
import java.text.SimpleDateFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimesTest {
    record Times(
            Instant at,
            OffsetDateTime offset,
            ZonedDateTime zoned,
            Date date,
            Timestamp stamp,
            Calendar calendar,
            java.sql.Date sqlDay,
            LocalDate day,
            LocalDateTime local,
            LocalTime clock,
            Year year,
            Duration took,
            Map<Date, Integer> byDate,
            @JsonFormat(shape = Shape.NUMBER) Instant seconds,
            @JsonFormat(shape = Shape.NUMBER_INT) Instant millis,
            @JsonFormat(shape = Shape.NUMBER) Date declared,
            @JsonFormat(shape = Shape.NUMBER_INT) Duration tookMillis,
            @JsonFormat(shape = Shape.NUMBER_INT) LocalDate epochDay,
            @JsonFormat(pattern = "dd.MM.yyyy") LocalDate german) {}

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            at         | 1772366400.493941073                 | 2026-03-01T12:00:00.493941073Z
            at         | 1772366400.000000000                 | 2026-03-01T12:00:00Z
            at         | 1772366400123                        | 2026-03-01T12:00:00.123Z
            at         | '1772366400123'                      | 2026-03-01T12:00:00.123Z
            at         | -315619200000                        | 1960-01-01T00:00:00Z
            at         | '2026-03-01T12:00:00+0100'           | 2026-03-01T11:00:00Z
            at         | '2026-03-01 12:00:00.5+01'           | 2026-03-01T11:00:00.500Z
            at         | '2026-03-01 12:00:00 +0100 CET'      | 2026-03-01T11:00:00Z
            at         | '2026-03-01 12:00:00 UTC'            | 2026-03-01T12:00:00Z
            at         | '2026-03-01t12:00z'                  | 2026-03-01T12:00:00Z
            at         | '20260301T120000Z'                   | 2026-03-01T12:00:00Z
            at         | '2026-03-01T13:00:00+01:00[Europe/Paris]' | 2026-03-01T12:00:00Z
            at         | 'Sun, 01 Mar 2026 12:00:00 GMT'      | 2026-03-01T12:00:00Z
            offset     | '2026-03-01T12:00:00+0100'           | 2026-03-01T12:00+01:00
            offset     | 1772366400.5                         | 2026-03-01T12:00:00.500Z
            zoned      | '2026-03-01T12:00:00-0330'           | 2026-03-01T12:00-03:30
            date       | 1772366400000                        | 2026-03-01T12:00:00Z
            date       | 1772366400.25                        | 2026-03-01T12:00:00.250Z
            date       | 86400000                             | 1970-01-02T00:00:00Z
            date       | '2026-03-01 13:00:00.123456+01'      | 2026-03-01T12:00:00.123Z
            date       | 'Sun, 01 Mar 2026 12:00:00 GMT'      | 2026-03-01T12:00:00Z
            stamp      | '2026-03-01T12:00:00.123456Z'        | 2026-03-01T12:00:00.123456Z
            calendar   | 1772366400000                        | 2026-03-01T12:00:00Z
            sqlDay     | '2026-03-01'                         | 2026-03-01
            day        | [2026,3,1]                           | 2026-03-01
            day        | '2026/3/1'                           | 2026-03-01
            day        | '2026-03-01T00:00:00'                | 2026-03-01
            local      | [2026,3,1,12,0,5,493941073]          | 2026-03-01T12:00:05.493941073
            local      | '2026-03-01 12:00'                   | 2026-03-01T12:00
            clock      | [12,30]                              | 12:30
            year       | 2026                                 | 2026
            epochDay   | 20513                                | 2026-03-01
            took       | 5.000000000                          | PT5S
            seconds    | 1772366400                           | 2026-03-01T12:00:00Z
            seconds    | -1.5                                 | 1969-12-31T23:59:58.500Z
            millis     | 1772366400123                        | 2026-03-01T12:00:00.123Z
            millis     | 1772366400                           | 1970-01-21T12:19:26.400Z
            declared   | 1772366400                           | 1970-01-21T12:19:26.400Z
            tookMillis | 1500                                 | PT1.5S
            german     | '01.03.2026'                         | 2026-03-01
            """)
    void whatHasOneReadingGetsIt(String property, String json, String expected) {
        assertThat(read(Times.class, "{'" + property + "':" + json + "}"))
                .extracting(property)
                .extracting(TimesTest::shown)
                .hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            at       | 1772366400                 | NUMBER_INT for milliseconds
            at       | 1772366400123456           | no certain unit
            at       | 1772366400123.5            | no certain unit
            at       | 5                          | no certain unit
            at       | 1e999999999                | years 0 to 9999
            at       | '2026-03-01T12:00:00'      | needs a zone
            at       | '2026-03-01 12:00:00 CST'  | such as 2026-03-21T15:04:05+01:00
            at       | '2026-02-30T12:00:00Z'     | ISO-8601
            at       | ''                         | ISO-8601
            date     | 1772366400                 | no certain unit
            date     | '1772366400'               | no certain unit
            date     | ' 1772366400'              | ISO-8601
            date     | 1772366400123456           | no certain unit
            date     | '2026-03-01T12:00:00'      | needs a zone
            date     | '2026-03-01'               | needs a zone
            date     | '2026-02-30T12:00:00Z'     | ISO-8601
            stamp    | '2026-03-01 12:00:00'      | needs a zone
            calendar | 1772366400                 | no certain unit
            byDate   | {'1772366400':1}           | no certain unit
            day      | '01/03/2026'               | @JsonFormat(pattern
            day      | [2026,2,30]                | such as 2026-03-21
            day      | []                         | such as 2026-03-21
            day      | '2026-03-01T00:00:00Z'     | such as 2026-03-21
            local    | 1772366400000              | such as 2026-03-21T15:04:05
            local    | '2026-03-01T12:00:00Z'     | such as 2026-03-21T15:04:05
            took     | 5                          | no certain unit
            took     | 1.5                        | no certain unit
            seconds  | 1772366400000              | years 0 to 9999
            millis   | 1772366400123456           | years 0 to 9999
            declared | 1772366400123456           | years 0 to 9999
            epochDay | 1772366400                 | years 0 to 9999
            german   | '30.02.2026'               | pattern
            """)
    void whatHasTwoOrNoneIsRefusedWithItsPropertyAndFix(String property, String json, String words) {
        assertThat(refusal(Times.class, "{'" + property + "':" + json + "}")).contains("$." + property, words);
    }

    @Test
    void aCustomizersFormatIsADeclaration() {
        JsonCustomizer numbers = mapper -> mapper.enable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);
        JsonCustomizer millis = mapper -> mapper.disable(SerializationFeature.WRITE_DATE_TIMESTAMPS_AS_NANOSECONDS);
        JsonCustomizer pattern = mapper -> mapper.setDateFormat(new SimpleDateFormat("yyyy-MM-dd HH:mm", Locale.ROOT));

        assertRoundTrip(Instant.ofEpochSecond(7), numbers);
        assertRoundTrip(Instant.ofEpochMilli(1772366400), numbers, millis);
        assertRoundTrip(LocalTime.of(1, 2, 3, 4_000_000), numbers, millis);
        assertRoundTrip(Date.from(Instant.ofEpochMilli(1772366400)), numbers);
        assertRoundTrip(Date.from(Instant.parse("2026-03-01T12:00:00Z")), pattern);
    }

    private static Object shown(Object time) {
        if (time instanceof Calendar calendar) {
            return calendar.toInstant();
        }
        return time instanceof Date date && !(time instanceof java.sql.Date) ? date.toInstant() : time;
    }
}
