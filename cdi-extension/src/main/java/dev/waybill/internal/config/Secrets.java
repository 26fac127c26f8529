package dev.waybill.internal.config;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigValue;

/**
 * Reads a password, or a URL that may hold one, as it was typed. Config's expressions would turn {@code $$} into
 * {@code $}, also inside the value that an expression names.
 */
final class Secrets {
    private static final Pattern REFERENCE = Pattern.compile("(?<![\\\\$])\\$\\{([\\w.-]+)(?::([^${}:][^${}]*)?)?}");
    // A secret that was written by echo or an editor ends in a line break.
    private static final Pattern LINE_BREAK_AT_END = Pattern.compile("[\\r\\n]+\\z");
    private static final int MAX_DEPTH = 5;

    private Secrets() {}

    static String asTyped(ConfigValue value, Config config) {
        return asTyped(value, config, 0);
    }

    private static String asTyped(ConfigValue value, Config config, int depth) {
        String raw = requireNonNullElse(value.getRawValue(), value.getValue());
        // An escaped or nested expression is left to Config.
        boolean simple = !raw.equals(value.getValue())
                && raw.contains("$")
                && depth < MAX_DEPTH
                && !REFERENCE.matcher(raw).replaceAll("").contains("${");
        String typed = simple
                ? REFERENCE.matcher(raw).replaceAll(reference -> {
                    ConfigValue named = config.getConfigValue(reference.group(1));
                    return Matcher.quoteReplacement(
                            named.getValue() == null
                                    ? requireNonNullElse(reference.group(2), "")
                                    : asTyped(named, config, depth + 1));
                })
                : value.getValue();
        return LINE_BREAK_AT_END.matcher(typed).replaceFirst("");
    }
}
