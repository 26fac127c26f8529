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
 * @param implementation the method that runs, which is the same or overrides it
 */
public record HandlerDeclaration(Method annotated, Method implementation) {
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
        Map<List<Object>, Method> implementations = new HashMap<>();
        Map<List<Object>, HandlerDeclaration> found = new HashMap<>();
        for (Class<?> type : types) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.isSynthetic()) {
                    continue;
                }
                List<Object> signature = signature(owner, method);
                Method implementation = implementations.computeIfAbsent(signature, first -> method);
                if (Operation.isAnnotated(method)
                        && (method.equals(implementation)
                                || Modifier.isAbstract(method.getModifiers())
                                || replaced.test(type))) {
                    found.putIfAbsent(signature, new HandlerDeclaration(method, implementation));
                }
            }
        }
        return found.values().stream()
                .sorted(Comparator.comparing(handler -> handler.annotated().toString()))
                .toList();
    }

    public boolean isInherited() {
        return !annotated.equals(implementation);
    }

    /** The class and its superclasses, the class first. */
    static List<Class<?>> hierarchy(Class<?> owner) {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> type = owner; type != null && type != Object.class; type = type.getSuperclass()) {
            types.add(type);
        }
        return types;
    }

    /** Each before those whose methods it overrides. What a class implements of a client is a stand-in, and no handler. */
    private static List<Class<?>> supertypes(Class<?> owner) {
        Set<Class<?>> types = new LinkedHashSet<>(hierarchy(owner));
        hierarchy(owner).forEach(type -> addInterfaces(type, types));
        return types.stream()
                .filter(type -> !type.getName().startsWith("java."))
                .toList();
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
