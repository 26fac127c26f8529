package dev.waybill.internal.codec;

import java.lang.reflect.Type;
import java.util.function.Consumer;

/** A JSON library. */
interface Json {
    /** The format for a type; what is wrong with the type goes to {@code problems}. */
    Format format(Type type, boolean reads, Consumer<String> problems);

    default void close() {}
}
