package dev.waybill.internal.json;

import static java.util.Objects.requireNonNullElse;

import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites a time that starts with its year, as databases and other languages spell it, in the form of ISO-8601. */
final class TimeText {
    private static final Pattern TIME = Pattern.compile(
            "(?<year>\\d{4})(?:[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)|(?<monthDay>\\d{4})(?=T))"
                    + "(?:[T ](?<hour>\\d\\d):?(?<minute>\\d\\d)(?::?(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9})\\d*)?)?"
                    + " ?(?:(?<utc>Z|UTC|GMT)|(?<hours>[+-]\\d\\d)(?::?(?<minutes>\\d\\d))?(?: [A-Z]{2,5})?)?"
                    + "(?<region>\\[[^]]+])?)?",
            Pattern.CASE_INSENSITIVE);
    private static final int DATE_LENGTH = "2000-01-01".length();
    private static final int SECONDS_END = "2000-01-01T00:00:00".length();
    private static final int OFFSET_LENGTH = "+00:00".length();
    private static final int MAX_LENGTH = "2000-01-01T00:00:00.000000000".length();

    private TimeText() {}

    /** Any other text is returned as it is. */
    static String iso(String text) {
        if (isIso(text)) {
            return text;
        }
        Matcher time = TIME.matcher(text.strip());
        if (!time.matches()) {
            return fromHttpDate(text);
        }
        String monthDay = time.group("monthDay");
        String date = time.group("year") + "-"
                + (monthDay == null
                        ? twoDigits(time.group("month")) + "-" + twoDigits(time.group("day"))
                        : monthDay.substring(0, 2) + "-" + monthDay.substring(2));
        if (time.group("hour") == null) {
            return date;
        }
        String fraction = time.group("fraction");
        String hours = time.group("hours");
        return date + "T" + time.group("hour") + ":" + time.group("minute") + ":"
                + requireNonNullElse(time.group("second"), "00")
                + (fraction == null ? "" : "." + fraction)
                + (time.group("utc") == null ? "" : "Z")
                + (hours == null ? "" : hours + ":" + requireNonNullElse(time.group("minutes"), "00"))
                + requireNonNullElse(time.group("region"), "");
    }

    /** Whether ISO text is a day, or a day and a time, with no offset. */
    static boolean lacksZone(String iso) {
        return iso.length() >= DATE_LENGTH && iso.charAt(4) == '-' && localEnd(iso) == iso.length();
    }

    /** The day of a local midnight, which is how .NET and many databases write a day. */
    static String withoutMidnight(String iso) {
        return iso.length() > DATE_LENGTH && iso.substring(DATE_LENGTH).matches("T00:00:00(\\.0+)?")
                ? iso.substring(0, DATE_LENGTH)
                : iso;
    }

    /** Without the region that follows its offset, as in {@code +01:00[Europe/Paris]}. */
    static String withoutRegion(String iso) {
        return iso.endsWith("]") && iso.indexOf('[') > 0 ? iso.substring(0, iso.indexOf('[')) : iso;
    }

    private static String fromHttpDate(String text) {
        try {
            return OffsetDateTime.parse(
                            text.strip(), DateTimeFormatter.RFC_1123_DATE_TIME.withResolverStyle(ResolverStyle.STRICT))
                    .format(DateTimeFormatter.ISO_OFFSET_DATE_TIME);
        } catch (DateTimeParseException other) {
            return text;
        }
    }

    /** A cheap look, which spares the usual text the regular expression. */
    static boolean isIso(String text) {
        int length = text.length();
        if (length < DATE_LENGTH || text.charAt(4) != '-' || text.charAt(7) != '-') {
            return false;
        }
        if (length == DATE_LENGTH) {
            return true;
        }
        int end = localEnd(text);
        return end >= SECONDS_END
                && end <= MAX_LENGTH
                && text.charAt(DATE_LENGTH) == 'T'
                && (end == length
                        || (end == length - 1 && text.charAt(end) == 'Z')
                        || (end == length - OFFSET_LENGTH && text.charAt(end + 3) == ':'));
    }

    private static int localEnd(String text) {
        int end = Math.min(text.length(), DATE_LENGTH + 1);
        while (end < text.length() && isPartOfTime(text.charAt(end))) {
            end++;
        }
        return end;
    }

    private static boolean isPartOfTime(char c) {
        return c == '.' || (c >= '0' && c <= ':');
    }

    private static String twoDigits(String number) {
        return number.length() == 1 ? "0" + number : number;
    }
}
