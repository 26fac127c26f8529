package dev.waybill.internal.codec;

import dev.waybill.InvalidMessageException;
import java.util.function.Consumer;

/** Validation, behind a type that loads without the Bean Validation API. */
interface Constraints {
    /** The check for values of a type, which throws {@link InvalidMessageException}. */
    Consumer<Object> validation(TypeGraph graph, Consumer<String> problems);

    default void close() {}
}
