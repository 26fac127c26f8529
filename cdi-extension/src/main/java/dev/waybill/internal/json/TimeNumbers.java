package dev.waybill.internal.json;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/** Reads a number as a time, where its declared unit or its size leaves no doubt. */
final class TimeNumbers {
    private static final int NANO_DIGITS = 9;
    private static final int MAX_MILLI_DIGITS = 13;
    private static final Instant EARLIEST = Instant.parse("0000-01-01T00:00:00Z");
    private static final Instant LATEST = Instant.parse("+10000-01-01T23:59:59Z");

    private TimeNumbers() {}

    /** {@code fraction} is whether it was written with one, even of zeros. */
    static Instant moment(BigDecimal number, boolean fraction, Class<?> type, TimeFormat format) throws Refusal {
        if (Numbers.hasHugeExponent(number)) {
            throw absurd();
        }
        boolean legacy = TimeFormat.isLegacy(type);
        int digits = number.precision() - number.scale();
        // As seconds, these are the years 1973 to 2286; as milliseconds, so are the next two.
        boolean likeSeconds = digits == 9 || digits == 10;
        boolean likeMillis = digits == 12 || digits == MAX_MILLI_DIGITS;
        ChronoUnit unit = format.unit();
        if (fraction && (likeSeconds || (format.fractionsAreSeconds() && (!likeMillis || hasNanos(number))))) {
            unit = ChronoUnit.SECONDS;
        } else if (unit == null
                && number.stripTrailingZeros().scale() <= 0
                && (likeMillis || (legacy && !fraction && !likeSeconds && digits <= MAX_MILLI_DIGITS))) {
            unit = ChronoUnit.MILLIS;
        }
        if (unit == null) {
            throw new Refusal("expected ISO-8601 text, since this number has no certain unit; or declare "
                    + (legacy
                            ? "milliseconds with @JsonFormat(shape = NUMBER), or use an Instant for seconds"
                            : "@JsonFormat(shape = NUMBER) for seconds, or NUMBER_INT for milliseconds"));
        }
        try {
            return plausible(Instant.EPOCH.plus(duration(number, unit)));
        } catch (ArithmeticException | DateTimeException e) {
            throw absurd();
        }
    }

    static Duration duration(BigDecimal number, boolean fraction, TimeFormat format) throws Refusal {
        // Only Jackson writes nine decimals, and it means seconds.
        boolean seconds = number.signum() == 0 || (fraction && (format.fractionsAreSeconds() || hasNanos(number)));
        ChronoUnit unit = seconds ? ChronoUnit.SECONDS : format.unit();
        if (unit == null) {
            throw new Refusal("expected ISO-8601 text such as PT5S, since a number has no certain unit; or declare"
                    + " @JsonFormat(shape = NUMBER) for seconds, or NUMBER_INT for milliseconds");
        }
        try {
            return duration(number, unit);
        } catch (ArithmeticException e) {
            throw new Refusal(Numbers.outOfRange(Duration.class));
        }
    }

    static LocalDate day(long epochDay) throws Refusal {
        if (epochDay < ChronoUnit.DAYS.between(Instant.EPOCH, EARLIEST)
                || epochDay > ChronoUnit.DAYS.between(Instant.EPOCH, LATEST)) {
            throw new Refusal(
                    "as days since 1970, which NUMBER_INT declares, the number is not in the years 0 to 9999");
        }
        return LocalDate.ofEpochDay(epochDay);
    }

    private static Instant plausible(Instant moment) throws Refusal {
        if (moment.isBefore(EARLIEST) || moment.isAfter(LATEST)) {
            throw absurd();
        }
        return moment;
    }

    private static Duration duration(BigDecimal number, ChronoUnit unit) {
        if (Numbers.hasHugeExponent(number)) {
            throw new ArithmeticException();
        }
        BigDecimal seconds = unit == ChronoUnit.MILLIS ? number.movePointLeft(3) : number;
        BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
        return Duration.ofSeconds(
                whole.longValueExact(),
                seconds.subtract(whole).movePointRight(NANO_DIGITS).longValue());
    }

    private static boolean hasNanos(BigDecimal number) {
        return number.scale() == NANO_DIGITS;
    }

    private static Refusal absurd() {
        return new Refusal("in its declared unit, the number is not in the years 0 to 9999; @JsonFormat(shape = NUMBER)"
                + " on java.time is seconds, and NUMBER_INT is milliseconds");
    }
}
