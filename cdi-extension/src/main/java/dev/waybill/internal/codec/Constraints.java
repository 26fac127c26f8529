package dev.waybill.internal.codec;

import dev.waybill.InvalidMessageException;
import java.lang.reflect.Type;
import java.util.function.Consumer;

/** Validation, behind a type that loads without the Bean Validation API. */
interface Constraints {
    /** The check for values of a type, which throws {@link InvalidMessageException}. */
    Consumer<Object> validation(Type type, Consumer<String> problems);

    default void close() {}
}
