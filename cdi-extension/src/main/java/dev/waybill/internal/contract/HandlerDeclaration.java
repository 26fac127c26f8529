package dev.waybill.internal.contract;

import dev.waybill.MessageClient;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A method that makes a handler.
 *
 * @param annotated the method that has the pattern
 * @param methods the method that runs, and then those that it overrides and takes its guards and roles from
 */
public record HandlerDeclaration(Method annotated, List<Method> methods) {
    /**
     * Finds the handlers of a class. An abstract method passes its pattern on to its implementation. As with observers, a
     * method with a body does not, unless the class takes the place of the bean that has that method.
     *
     * @param replaced tells the superclasses whose beans this one replaces
     */
    public static List<HandlerDeclaration> findAll(Class<?> owner, Predicate<Class<?>> replaced) {
        List<Class<?>> types = supertypes(owner);
        if (types.stream().flatMap(type -> Stream.of(type.getDeclaredMethods())).noneMatch(Operation::isAnnotated)) {
            return List.of();
        }
        Map<List<Object>, List<Method>> bySignature = new HashMap<>();
        for (Class<?> type : types) {
            for (Method method : type.getDeclaredMethods()) {
                if (!method.isSynthetic()) {
                    List<Method> same =
                            bySignature.computeIfAbsent(signature(owner, method), first -> new ArrayList<>());
                    if (same.isEmpty() || Modifier.isAbstract(method.getModifiers()) || replaced.test(type)) {
                        same.add(method);
                    }
                }
            }
        }
        return bySignature.values().stream()
                .flatMap(same -> same.stream()
                        .filter(Operation::isAnnotated)
                        .limit(1)
                        .map(annotated -> new HandlerDeclaration(annotated, List.copyOf(same))))
                .sorted(Comparator.comparing((HandlerDeclaration handler) ->
                                handler.annotated().getName())
                        .thenComparing(handler -> handler.annotated().toString()))
                .toList();
    }

    public Method implementation() {
        return methods.get(0);
    }

    public boolean isMemberOf(Class<?> type) {
        return methods.stream().anyMatch(method -> method.getDeclaringClass().isAssignableFrom(type));
    }

    public boolean isInherited() {
        return !annotated.equals(implementation());
    }

    /** The class and its superclasses, the class first. */
    private static List<Class<?>> hierarchy(Class<?> owner) {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> type = owner; type != null && type != Object.class; type = type.getSuperclass()) {
            types.add(type);
        }
        return types;
    }

    /**
     * Lists each type before those that it overrides. Client interfaces are left out, since a class that implements one
     * is a fake of it and no handler.
     */
    public static List<Class<?>> supertypes(Class<?> owner) {
        Set<Class<?>> types = new LinkedHashSet<>(hierarchy(owner));
        hierarchy(owner).forEach(type -> addInterfaces(type, types));
        types.removeIf(type -> type.getName().startsWith("java."));
        return List.copyOf(types);
    }

    private static void addInterfaces(Class<?> type, Set<Class<?>> types) {
        for (Class<?> implemented : type.getInterfaces()) {
            if (!implemented.isAnnotationPresent(MessageClient.class)) {
                types.remove(implemented);
                types.add(implemented);
                addInterfaces(implemented, types);
            }
        }
    }

    private static List<Object> signature(Class<?> owner, Method method) {
        List<Object> signature = new ArrayList<>(List.of(method.getName()));
        for (Type parameter : method.getGenericParameterTypes()) {
            signature.add(Types.raw(Types.resolve(parameter, owner)));
        }
        return signature;
    }
}
