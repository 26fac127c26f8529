package dev.waybill.internal.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.util.StdDateFormat;
import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Calendar;
import java.util.Date;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a property's format, or the mapper's settings, say about its times.
 *
 * @param unit what a whole number counts, or null if nothing says
 * @param fractionsAreSeconds whether it is written as seconds with a fraction
 * @param patterned whether its text has a format of its own
 */
record TimeFormat(@Nullable ChronoUnit unit, boolean fractionsAreSeconds, boolean patterned) {
    static final TimeFormat NONE = new TimeFormat(null, false, false);

    private static final Pattern QUOTED_OR_YEAR_OF_ERA = Pattern.compile("'[^']*'|y+");

    static TimeFormat of(Class<?> type, JsonFormat.Value format, ObjectMapper mapper) {
        JsonFormat.Shape shape = format.getShape();
        boolean asked = shape.isNumeric() || shape == JsonFormat.Shape.ARRAY;
        SerializationFeature byDefault = type == Duration.class
                ? SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS
                : SerializationFeature.WRITE_DATES_AS_TIMESTAMPS;
        boolean numeric = asked || (shape == JsonFormat.Shape.ANY && mapper.isEnabled(byDefault));
        if (isLegacy(type)) {
            boolean patterned = format.hasPattern() || !(mapper.getDateFormat() instanceof StdDateFormat);
            return new TimeFormat(
                    numeric && (asked || !format.hasPattern()) ? ChronoUnit.MILLIS : null, false, patterned);
        }
        if (type == LocalDate.class) {
            return new TimeFormat(
                    shape == JsonFormat.Shape.NUMBER_INT ? ChronoUnit.DAYS : null, false, format.hasPattern());
        }
        boolean writesMillis = shape == JsonFormat.Shape.NUMBER_INT
                || (shape != JsonFormat.Shape.NUMBER_FLOAT && !writesNanos(format, mapper));
        boolean readsMillis = !requireNonNullElse(
                format.getFeature(JsonFormat.Feature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS),
                mapper.isEnabled(DeserializationFeature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS));
        ChronoUnit unit = asked ? ChronoUnit.SECONDS : null;
        return new TimeFormat(
                (numeric && writesMillis) || readsMillis ? ChronoUnit.MILLIS : unit, numeric, format.hasPattern());
    }

    static boolean isLegacy(Class<?> type) {
        return Date.class.isAssignableFrom(type) || Calendar.class.isAssignableFrom(type);
    }

    /** The format for Jackson's own deserializer, mended so that it reads what the same format writes. */
    static JsonFormat.Value forReading(Class<?> type, JsonFormat.Value format, ObjectMapper mapper) {
        JsonFormat.Value mended = writesNanos(format, mapper)
                ? format
                : format.withoutFeature(JsonFormat.Feature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS);
        if (!format.hasPattern()
                || isLegacy(type)
                || type == Duration.class
                || format.getPattern().contains("G")) {
            return mended;
        }
        // A strict parser, which refuses February 30, takes yyyy for the year of an era that the text then lacks.
        return mended.withPattern(QUOTED_OR_YEAR_OF_ERA
                .matcher(format.getPattern())
                .replaceAll(part -> part.group().startsWith("'")
                        ? Matcher.quoteReplacement(part.group())
                        : part.group().replace('y', 'u')));
    }

    private static boolean writesNanos(JsonFormat.Value format, ObjectMapper mapper) {
        return requireNonNullElse(
                format.getFeature(JsonFormat.Feature.WRITE_DATE_TIMESTAMPS_AS_NANOSECONDS),
                mapper.isEnabled(SerializationFeature.WRITE_DATE_TIMESTAMPS_AS_NANOSECONDS));
    }
}
