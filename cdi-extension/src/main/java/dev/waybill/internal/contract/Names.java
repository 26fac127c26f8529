package dev.waybill.internal.contract;

import dev.waybill.spi.Text;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The rules for patterns, groups and header names. Each check returns what is wrong, if anything is. */
public final class Names {
    /** With a group after it, the pattern on which that group's replicas talk to each other. */
    public static final String CONTROL = "waybill-control.";

    private static final int MAX_LENGTH = 128;
    private static final int MAX_GROUP_LENGTH = 100;
    private static final Pattern WORD = Pattern.compile("[A-Za-z0-9_-]+");
    private static final Pattern WORDS = Pattern.compile("[A-Za-z0-9_-]+(\\.[A-Za-z0-9_-]+)*");
    private static final Pattern TOKEN = Pattern.compile("[a-z0-9][a-z0-9._-]*");
    // The control names of all brokers, so that a header which works on one transport works on each.
    private static final List<String> RESERVED_PREFIXES =
            List.of("waybill-", "nats-", "x-first-death-", "x-last-death-");
    private static final Set<String> RESERVED =
            Set.of("content-type", "body", "cc", "bcc", "x-death", "x-delivery-count", "x-acquired-count");

    private Names() {}

    public static Optional<String> checkPattern(String pattern) {
        if (pattern.length() > MAX_LENGTH || !WORDS.matcher(pattern).matches()) {
            return wrong(pattern, "is no pattern; use dot-separated words of [A-Za-z0-9_-], 128 characters at most");
        }
        if (pattern.equals("dead") || pattern.endsWith(".dead")) {
            return wrong(pattern, "ends in the word 'dead', which names dead-letter queues; choose another word");
        }
        return Optional.empty();
    }

    public static Optional<String> checkWord(String word) {
        // With a pattern and ".dead", a group must fit the 255 bytes of a RabbitMQ name.
        return word.length() <= MAX_GROUP_LENGTH && WORD.matcher(word).matches()
                ? Optional.empty()
                : wrong(word, "is no name; use one word of [A-Za-z0-9_-], 100 characters at most");
    }

    public static Optional<String> checkGroup(String group) {
        return group.equalsIgnoreCase("waybill")
                ? wrong(group, "is reserved for request queues; use the name of your service")
                : checkWord(group);
    }

    public static Optional<String> checkToken(String token) {
        return TOKEN.matcher(token).matches()
                ? Optional.empty()
                : wrong(token, "is no content token; use lower-case letters, digits, dots, dashes and underscores");
    }

    public static Optional<String> checkHeader(String name) {
        boolean valid = !name.isEmpty() && name.length() <= MAX_LENGTH;
        for (int i = 0; valid && i < name.length(); i++) {
            char c = name.charAt(i);
            valid = c < 128 && (Character.isLetterOrDigit(c) || c == '-' || c == '_' || c == '.');
        }
        return valid ? Optional.empty() : wrong(name, "is no header name; use 1 to 128 of [A-Za-z0-9._-]");
    }

    /** Checks a header that a user wants to send. */
    public static Optional<String> checkUserHeader(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        boolean reserved = RESERVED.contains(lower);
        for (String prefix : RESERVED_PREFIXES) {
            reserved |= lower.startsWith(prefix);
        }
        return reserved ? wrong(name, "is a header of Waybill or a broker; choose another name") : checkHeader(name);
    }

    private static Optional<String> wrong(String value, String problem) {
        return Optional.of("'" + Text.line(value) + "' " + problem);
    }
}
