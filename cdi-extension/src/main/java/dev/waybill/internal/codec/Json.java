package dev.waybill.internal.codec;

import java.util.function.Consumer;

/** A JSON library. */
interface Json {
    /** The format for a type; what is wrong with the type goes to {@code problems}. */
    Format format(TypeGraph graph, boolean reads, Consumer<String> problems);

    default void close() {}
}
