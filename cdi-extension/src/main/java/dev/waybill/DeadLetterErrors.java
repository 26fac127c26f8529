package dev.waybill;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the exception in what a dead letter says of its death. */
final class DeadLetterErrors {
    private static final Set<String> THROWN =
            Set.of(Reasons.ATTEMPTS_EXHAUSTED, Reasons.PERMANENT_FAILURE, Reasons.REFUSED);
    private static final Pattern NAME = Pattern.compile("([\\p{L}\\p{N}_$.]{1,500})(?:[:;\\n]|$)");

    private DeadLetterErrors() {}

    /** A letter without a stack trace still has the name in its error, unless that was cut short. */
    static Optional<String> rootException(DeadLetter letter) {
        if (!THROWN.contains(letter.reason())) {
            return Optional.empty();
        }
        return letter.stackTrace()
                .map(trace -> afterLast("\nCaused by: ", trace))
                .or(() -> Optional.of(afterLast("; caused by ", letter.error())))
                .map(NAME::matcher)
                .filter(Matcher::lookingAt)
                .map(name -> simpleName(name.group(1)));
    }

    static String simpleName(String name) {
        return afterLast("$", afterLast(".", name));
    }

    private static String afterLast(String separator, String text) {
        int at = text.lastIndexOf(separator);
        return at < 0 || at + separator.length() == text.length() ? text : text.substring(at + separator.length());
    }
}
