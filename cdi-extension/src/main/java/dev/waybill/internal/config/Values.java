package dev.waybill.internal.config;

import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parsers of config values. Each throws an IllegalArgumentException that says what it expected. */
public final class Values {
    private static final Pattern AMOUNT = Pattern.compile("(\\d{1,15}(?:\\.\\d{1,9})?)\\s*([a-z]*)");
    private static final Pattern QUOTED = Pattern.compile("([\"'])((?:(?!\\1).)*+)\\1");
    private static final Duration LONGEST = Duration.ofDays(3650);
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
    private static final Map<String, Long> BYTES = Map.of(
            "",
            1L,
            "b",
            1L,
            "kib",
            1L << 10,
            "mib",
            1L << 20,
            "gib",
            1L << 30,
            "kb",
            1000L,
            "mb",
            1_000_000L,
            "gb",
            1_000_000_000L);

    private Values() {}

    /**
     * Without the spaces around it, no-break spaces from a pasted page included. Quotes around it go too: a shell or YAML
     * would remove them, but a properties file and Docker's env file keep them.
     */
    public static String text(String value) {
        String text = value.replace('\u00a0', ' ').strip();
        Matcher quoted = QUOTED.matcher(text);
        return quoted.matches() ? quoted.group(2).strip() : text;
    }

    public static Duration duration(String value) {
        Duration duration = durationOrZero(value);
        if (duration.toMillis() < 1) {
            throw new IllegalArgumentException("must be positive; use 1ms or more");
        }
        return duration;
    }

    public static Duration durationOrZero(String value) {
        String expected = "is no duration; write it as 250ms, 5s, 2m, 1h, 7d or ISO-8601, up to 3650d";
        String text = text(value).toLowerCase(Locale.ROOT);
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        try {
            Duration duration =
                    text.startsWith("p") ? Duration.parse(text) : Duration.ofMillis(amount(text, MILLIS, expected));
            if (duration.isNegative() || duration.compareTo(LONGEST) > 0) {
                throw new IllegalArgumentException(expected);
            }
            return duration.truncatedTo(ChronoUnit.MILLIS);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }

    public static long size(String value) {
        String expected = "is no positive size; write it as 512, 64KiB or 16MiB";
        long size = amount(text(value).toLowerCase(Locale.ROOT), BYTES, expected);
        if (size < 1) {
            throw new IllegalArgumentException(expected);
        }
        return size;
    }

    public static int count(String value) {
        String text = text(value);
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < 1) {
            throw new IllegalArgumentException("is no whole number from 1 to 999999999; write digits only");
        }
        return Integer.parseInt(text);
    }

    /** {@code unlimited} is the largest int. */
    public static int countOrUnlimited(String value) {
        if (text(value).equalsIgnoreCase("unlimited")) {
            return Integer.MAX_VALUE;
        }
        try {
            return count(value);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(e.getMessage() + ", or unlimited", e);
        }
    }

    public static String uri(String value) {
        try {
            return new URI(text(value)).toString();
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("is no URI; write it as /shop/orders or urn:shop:orders", e);
        }
    }

    public static boolean flag(String value) {
        return switch (text(value).toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new IllegalArgumentException("is neither true nor false; write one of them");
        };
    }

    public static List<String> list(String value) {
        return Arrays.stream(text(value).split(","))
                .map(Values::text)
                .filter(item -> !item.isEmpty())
                .distinct()
                .toList();
    }

    public static <E extends Enum<E>> Function<String, E> keyword(Class<E> type) {
        List<E> choices = List.of(type.getEnumConstants());
        return value -> choices.stream()
                .filter(choice -> choice.name().equalsIgnoreCase(text(value)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "is unknown; use one of " + choices.toString().toLowerCase(Locale.ROOT)));
    }

    private static long amount(String text, Map<String, Long> units, String expected) {
        Matcher matcher = AMOUNT.matcher(text);
        Long unit = matcher.matches() ? units.get(matcher.group(2)) : null;
        if (unit == null) {
            throw new IllegalArgumentException(expected);
        }
        try {
            return new BigDecimal(matcher.group(1))
                    .multiply(BigDecimal.valueOf(unit))
                    .longValueExact();
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }
}
