package dev.waybill;

/**
 * The key of a value that middleware or a guard hands to a handler. Keys match by identity: keep each in a constant.
 *
 * @param <V> the value's type
 */
@SuppressWarnings("UnusedTypeParameter") // It types the reads and writes that use the key.
public final class Local<V> {
    private final String name;

    private Local(String name) {
        this.name = name;
    }

    /** A new key. The name is only for people. */
    public static <V> Local<V> named(String name) {
        return new Local<>(name);
    }

    @Override
    public String toString() {
        return name;
    }
}
