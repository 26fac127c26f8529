package dev.waybill;

import java.time.Instant;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The usual conditions for a pass over {@link DeadLetters}. Join them with {@link Predicate#and}. */
public final class DeadLetterFilter {
    private DeadLetterFilter() {}

    /** Those with this {@link DeadLetter#reason()}. */
    public static Predicate<DeadLetter> reason(String reason) {
        return letter -> letter.reason().equalsIgnoreCase(reason);
    }

    /** Those with this {@link DeadLetter#exception()}. A package before the name is ignored. */
    public static Predicate<DeadLetter> exception(String name) {
        String simple = DeadLetterErrors.simpleName(name);
        return letter -> simple.equalsIgnoreCase(letter.exception().orElse(null));
    }

    /** Those that died at this time or later. */
    public static Predicate<DeadLetter> since(Instant time) {
        return letter -> !letter.time().isBefore(time);
    }

    /** Those that died at this time or earlier. */
    public static Predicate<DeadLetter> until(Instant time) {
        return letter -> !letter.time().isAfter(time);
    }

    /** Those with exactly this {@link DeadLetter#id()}. */
    public static Predicate<DeadLetter> id(String id) {
        return letter -> id.equals(letter.id());
    }

    /** Those whose id, error or {@link DeadLetter#text()} holds this text, in any letter case. Headers are not searched. */
    public static Predicate<DeadLetter> text(String text) {
        String wanted = text.toLowerCase(Locale.ROOT);
        Predicate<String> holdsIt = part -> part.toLowerCase(Locale.ROOT).contains(wanted);
        return letter -> holdsIt.test(letter.error())
                || Stream.ofNullable(letter.id()).anyMatch(holdsIt)
                || letter.text().filter(holdsIt).isPresent();
    }

    /** Those with any of these {@link DeadLetter#key() keys}. */
    public static Predicate<DeadLetter> keys(Collection<String> keys) {
        Set<String> wanted = Set.copyOf(keys);
        return letter -> wanted.contains(letter.key());
    }
}
