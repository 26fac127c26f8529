package dev.waybill.internal.config;

import dev.waybill.internal.report.Problems;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The keys that were asked for. Each must stay distinct when spelled as an environment variable. */
final class KnownKeys {
    private record Known(String key, String owner) {}

    private final Problems problems;
    private final Map<String, Known> byVariable = new HashMap<>();
    private final Set<String> keys = new LinkedHashSet<>();
    private final Set<Set<String>> collided = new HashSet<>();

    KnownKeys(Problems problems) {
        this.problems = problems;
    }

    static String variable(String key) {
        char[] name = key.toUpperCase(Locale.ROOT).toCharArray();
        for (int i = 0; i < name.length; i++) {
            if (!Character.isLetterOrDigit(name[i])) {
                name[i] = '_';
            }
        }
        return new String(name);
    }

    void add(String key, String owner) {
        if (!keys.add(key)) {
            return;
        }
        Known other = byVariable.putIfAbsent(variable(key), new Known(key, owner));
        if (other != null && collided.add(Set.copyOf(List.of(owner, other.owner())))) {
            problems.add(
                    key,
                    "collides with " + other.key() + ", since both are the environment variable " + variable(key)
                            + "; rename one of them");
        }
    }

    boolean has(String key) {
        return keys.contains(key);
    }

    boolean hasVariable(String variable) {
        return byVariable.containsKey(variable);
    }

    String nearest(String key) {
        String variable = variable(key);
        return keys.stream()
                .map(candidate -> Map.entry(candidate, Spelling.distance(variable, variable(candidate))))
                .min(Map.Entry.comparingByValue())
                .orElseThrow()
                .getKey();
    }

    /** As {@link #nameIn}, but also in an environment variable. */
    Optional<String> nameInAnySpelling(String key, String prefix) {
        String variable = variable(key);
        String start = variable(prefix) + "_";
        if (!variable.startsWith(start) || hasVariable(variable)) {
            return Optional.empty();
        }
        for (int at = variable.indexOf('_', start.length() + 1); at > 0; at = variable.indexOf('_', at + 1)) {
            if (hasVariable(start + variable.substring(at + 1))) {
                return Optional.of(key.substring(start.length(), at));
            }
        }
        return Optional.empty();
    }

    /** Whether {@code <prefix>.<key>} is known, which makes {@code <prefix>.<name>.<key>} a key of a missing name. */
    Optional<String> nameIn(String key, String prefix) {
        if (!key.startsWith(prefix + ".")) {
            return Optional.empty();
        }
        for (int dot = key.indexOf('.', prefix.length() + 1); dot > 0; dot = key.indexOf('.', dot + 1)) {
            if (has(prefix + key.substring(dot))) {
                return Optional.of(key.substring(prefix.length() + 1, dot));
            }
        }
        return Optional.empty();
    }
}
