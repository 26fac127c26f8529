package dev.waybill;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An immutable set of text headers whose names match in any letter case. */
public final class Headers implements WithHeaders {
    private static final Headers EMPTY = new Headers(Map.of());

    private final SortedMap<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private Headers(Map<String, String> values) {
        values.forEach((name, value) -> this.values.put(name, requireNonNull(value, name)));
    }

    /** No headers. */
    public static Headers empty() {
        return EMPTY;
    }

    /** One header. */
    public static Headers of(String name, String value) {
        return new Headers(Map.of(name, value));
    }

    /** A copy of the map. */
    public static Headers of(Map<String, String> values) {
        return new Headers(values);
    }

    /** These headers, with one added or replaced. */
    public Headers with(String name, String value) {
        Headers copy = new Headers(values);
        copy.values.put(name, requireNonNull(value, name));
        return copy;
    }

    @Override
    public @Nullable String header(String name) {
        return values.get(name);
    }

    /** An unmodifiable view, whose keys match in any letter case. */
    public Map<String, String> asMap() {
        return Collections.unmodifiableMap(values);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Headers headers && values.equals(headers.values);
    }

    @Override
    public int hashCode() {
        return values.values().stream().mapToInt(String::hashCode).sum();
    }

    /** The names only, since values may be secrets. */
    @Override
    public String toString() {
        return "Headers" + values.keySet();
    }
}
