package dev.waybill.internal.contract;

import dev.waybill.InvalidMessageException;
import dev.waybill.spi.Text;
import dev.waybill.spi.Wire;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Writes and reads {@link Wire#NOT_BEFORE}. */
public final class DueTimes {
    private static final Duration LONGEST = Duration.ofDays(366);
    /** A sender's clock may be ahead. */
    private static final Duration LONGEST_RECEIVED = LONGEST.plusDays(1);

    private DueTimes() {}

    /** The header for a Duration or an Instant, or null if the event is due now. */
    public static @Nullable String write(@Nullable Object delay, Instant now, String pattern) {
        Duration wait = delay instanceof Instant time ? Duration.between(now, time) : (Duration) delay;
        if (wait == null || wait.isNegative() || wait.isZero()) {
            return null;
        }
        if (wait.compareTo(LONGEST) > 0) {
            throw new InvalidMessageException(
                    "The delay of '" + pattern + "' is " + delay + "; it may be a year at most");
        }
        return Long.toString(after(now, wait).toEpochMilli());
    }

    /** Rounded up to the header's precision, so that nothing runs early. */
    public static Instant after(Instant now, Duration wait) {
        return now.plus(wait).plusNanos(999_999).truncatedTo(ChronoUnit.MILLIS);
    }

    /** The header's time, or null if that has come. Throws {@link InvalidMessageException} for a value that makes no sense. */
    public static @Nullable Instant read(String header, Instant now) {
        if (header.isBlank()) {
            return null;
        }
        OptionalLong millis = Wire.number(header);
        Instant due = Instant.ofEpochMilli(millis.orElse(0));
        if (millis.isEmpty() || due.isAfter(now.plus(LONGEST_RECEIVED))) {
            throw new InvalidMessageException("The header " + Wire.NOT_BEFORE + " is "
                    + (millis.isEmpty() ? "no whole number" : "more than a year ahead")
                    + "; send milliseconds since 1970, not '" + Text.line(header) + "'");
        }
        return due.isAfter(now) ? due : null;
    }
}
