package dev.waybill.internal.codec;

import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognizes the classes that follow the JavaBeans convention to the letter. */
final class JavaBeans {
    private static final Pattern ORDINARY_NAME = Pattern.compile("(?!is[A-Z])[a-z]{2}[a-zA-Z0-9]*");

    private JavaBeans() {}

    /** Whether it has fields and a constructor without parameters, and each field is public or has just its two accessors. */
    static boolean isPlain(Class<?> type) {
        if (Modifier.isAbstract(type.getModifiers())
                || type.getSuperclass() != Object.class
                || !Stream.of(type.getInterfaces()).allMatch(Serializable.class::equals)
                || Stream.of(type.getDeclaredConstructors()).noneMatch(made -> made.getParameterCount() == 0)) {
            return false;
        }
        Set<List<?>> accessors = new HashSet<>();
        for (Method method : type.getDeclaredMethods()) {
            String name = method.getName();
            if (name.startsWith("get") || name.startsWith("is") || name.startsWith("set")) {
                accessors.add(List.of(
                        name,
                        method.getModifiers(),
                        method.getGenericReturnType(),
                        List.of(method.getGenericParameterTypes())));
            }
        }
        List<Field> fields = Stream.of(type.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .toList();
        return !fields.isEmpty()
                && fields.stream().allMatch(field -> isExposed(field, accessors))
                && accessors.isEmpty();
    }

    /** Takes the field's accessors out of the set. */
    private static boolean isExposed(Field field, Set<List<?>> accessors) {
        String name = field.getName();
        String capitalized = Character.toUpperCase(name.charAt(0)) + name.substring(1);
        String getter = (field.getType() == boolean.class ? "is" : "get") + capitalized;
        return ORDINARY_NAME.matcher(name).matches()
                && (field.getModifiers() == Modifier.PUBLIC
                        || (accessors.remove(List.of(getter, Modifier.PUBLIC, field.getGenericType(), List.of()))
                                && accessors.remove(List.of(
                                        "set" + capitalized,
                                        Modifier.PUBLIC,
                                        void.class,
                                        List.of(field.getGenericType())))));
    }
}
