package dev.waybill.internal.contract;

import java.lang.reflect.Type;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A method's return type, taken apart.
 *
 * @param value the type of the reply, or null for none
 */
public record Result(
        boolean staged, boolean optional, @Nullable Type value) {
    public static Result of(Type returned, Consumer<String> problems) {
        Class<?> raw = Types.raw(returned);
        boolean staged = raw == CompletionStage.class || raw == CompletableFuture.class;
        Type inner = staged ? unwrap(returned, problems) : returned;
        boolean optional = Types.raw(inner) == Optional.class;
        Type value = optional ? unwrap(inner, problems) : inner;
        if (Future.class.isAssignableFrom(Types.raw(value))
                || CompletionStage.class.isAssignableFrom(Types.raw(value))) {
            problems.accept("returns " + returned.getTypeName() + "; return a value or one CompletionStage of it");
        }
        return new Result(staged, optional, value.equals(void.class) || value.equals(Void.class) ? null : value);
    }

    static Type unwrap(Type wrapper, Consumer<String> problems) {
        Type argument = Types.argument(wrapper);
        if (argument == null) {
            problems.accept("uses the raw type " + wrapper.getTypeName() + "; give it a type argument");
            return Object.class;
        }
        return argument;
    }
}
