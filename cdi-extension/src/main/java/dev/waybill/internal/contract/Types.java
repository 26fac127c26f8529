package dev.waybill.internal.contract;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Generic types as a subclass sees them. */
public final class Types {
    private Types() {}

    public static Class<?> raw(Type type) {
        if (type instanceof Class<?> plain) {
            return plain;
        }
        if (type instanceof ParameterizedType parameterized) {
            return raw(parameterized.getRawType());
        }
        if (type instanceof GenericArrayType array) {
            return raw(array.getGenericComponentType()).arrayType();
        }
        return raw(
                type instanceof WildcardType wildcard
                        ? wildcard.getUpperBounds()[0]
                        : ((TypeVariable<?>) type).getBounds()[0]);
    }

    /** The first type argument, or null if the type is raw. */
    public static @Nullable Type argument(Type type) {
        if (!(type instanceof ParameterizedType parameterized)) {
            return null;
        }
        Type argument = parameterized.getActualTypeArguments()[0];
        return argument instanceof WildcardType wildcard ? wildcard.getUpperBounds()[0] : argument;
    }

    public static boolean hasVariable(Type type) {
        if (type instanceof ParameterizedType parameterized) {
            return Arrays.stream(parameterized.getActualTypeArguments()).anyMatch(Types::hasVariable);
        }
        if (type instanceof GenericArrayType array) {
            return hasVariable(array.getGenericComponentType());
        }
        return type instanceof WildcardType wildcard
                ? hasVariable(wildcard.getUpperBounds()[0])
                : type instanceof TypeVariable;
    }

    /** Replaces the type variables that {@code owner} binds in its supertypes. */
    public static Type resolve(Type type, Class<?> owner) {
        if (!hasVariable(type)) {
            return type;
        }
        Map<Type, Type> bindings = new HashMap<>();
        bind(owner, bindings);
        return substitute(type, bindings);
    }

    private static void bind(@Nullable Type type, Map<Type, Type> bindings) {
        if (type == null) {
            return;
        }
        Class<?> raw = raw(type);
        if (type instanceof ParameterizedType parameterized) {
            Type[] arguments = parameterized.getActualTypeArguments();
            for (int i = 0; i < arguments.length; i++) {
                bindings.put(raw.getTypeParameters()[i], substitute(arguments[i], bindings));
            }
        }
        bind(raw.getGenericSuperclass(), bindings);
        for (Type implemented : raw.getGenericInterfaces()) {
            bind(implemented, bindings);
        }
    }

    private static Type substitute(Type type, Map<Type, Type> bindings) {
        if (!hasVariable(type)) {
            return type;
        }
        if (type instanceof ParameterizedType parameterized) {
            List<Type> arguments = Arrays.stream(parameterized.getActualTypeArguments())
                    .map(argument -> substitute(argument, bindings))
                    .toList();
            return new Parameterized(raw(type), arguments, parameterized.getOwnerType());
        }
        if (type instanceof GenericArrayType array) {
            return substitute(array.getGenericComponentType(), bindings) instanceof Class<?> component
                    ? component.arrayType()
                    : type;
        }
        return type instanceof WildcardType wildcard
                ? substitute(wildcard.getUpperBounds()[0], bindings)
                : bindings.getOrDefault(type, type);
    }

    private record Parameterized(
            Class<?> raw, List<Type> arguments, @Nullable Type owner) implements ParameterizedType {
        @Override
        public Type[] getActualTypeArguments() {
            return arguments.toArray(Type[]::new);
        }

        @Override
        public Type getRawType() {
            return raw;
        }

        @Override
        public @Nullable Type getOwnerType() {
            return owner;
        }

        @Override
        public String toString() {
            return arguments.stream()
                    .map(Type::getTypeName)
                    .collect(Collectors.joining(", ", raw.getName() + "<", ">"));
        }
    }

    /** What an injection point of this type gets, or gets on demand through an {@code Instance}. */
    public static Type injected(Type required) {
        Type argument = argument(required);
        String wrapper = raw(required).getName();
        return argument != null
                        && (wrapper.equals("jakarta.enterprise.inject.Instance")
                                || wrapper.equals("jakarta.inject.Provider"))
                ? argument
                : required;
    }
}
