package dev.waybill.spi;

import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes outside text safe to put in a log line or a header. */
public final class Text {
    private static final int LIMIT = 256;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]+");

    private static final Pattern SECRET = Pattern.compile("(?i)@|password");

    private Text() {}

    /** One line of at most 256 characters, with no control characters. */
    public static String line(@Nullable String text) {
        return text == null ? "(none)" : line(text, LIMIT);
    }

    /** One line of at most {@code limit} characters, with no control characters. */
    public static String line(String text, int limit) {
        String cut = text.length() > limit ? text.substring(0, limit - 3) + "..." : text;
        return UNPRINTABLE.matcher(cut).replaceAll(" ");
    }

    /** A setting's value in quotes, unless it seems to hold credentials, as a URL under the wrong key would. */
    public static String setting(String value) {
        return SECRET.matcher(value).find() ? "the value" : "'" + line(value) + "'";
    }

    /** A duration as the configuration would spell it. */
    public static String of(Duration duration) {
        long millis = duration.toMillis();
        return millis % 1000 == 0 ? millis / 1000 + "s" : millis + "ms";
    }
}
