package dev.waybill.internal.codec;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import dev.waybill.MessageId;
import dev.waybill.OrderingKey;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedArrayType;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Currency;
import java.util.Date;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Walks the classes that a payload type reaches through its properties and subtypes. */
final class TypeGraph {
    private static final Set<Class<?>> PLAIN = Set.of(
            Object.class,
            Record.class,
            Enum.class,
            String.class,
            Boolean.class,
            Character.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            BigInteger.class,
            BigDecimal.class,
            UUID.class,
            URI.class,
            Currency.class,
            Date.class,
            Optional.class,
            List.class,
            Set.class,
            Map.class);

    private final Type root;
    private final Set<Type> seen = new HashSet<>();
    private final List<Class<?>> classes = new ArrayList<>();
    private final Map<Class<? extends Annotation>, Class<?>> found = new LinkedHashMap<>();

    private boolean plain = true;

    TypeGraph(Type root) {
        this.root = root;
        visit(root);
    }

    Type root() {
        return root;
    }

    /** The application's own classes in it. */
    List<Class<?>> classes() {
        return classes;
    }

    /** Each annotation in use, with one class that has it. */
    Map<Class<? extends Annotation>, Class<?>> annotations() {
        return found;
    }

    /**
     * Whether it is only records, enums and plain beans of JDK values, with at most constraints and a message id. Neither Jackson nor a
     * validator can find such a definition wrong, so their costly look at it can wait for its first message.
     */
    boolean isPlain() {
        return plain
                && found.keySet().stream()
                        .allMatch(annotation -> annotation == MessageId.class
                                || annotation == OrderingKey.class
                                || annotation.getPackageName().equals("jakarta.validation.constraints"));
    }

    private void visit(@Nullable Type type) {
        if (type == null || !seen.add(type)) {
            return;
        }
        if (type instanceof ParameterizedType parameterized) {
            plain &= parameterized.getRawType() != Map.class
                    || parameterized.getActualTypeArguments()[0] == String.class;
            visit(parameterized.getRawType());
            Arrays.stream(parameterized.getActualTypeArguments()).forEach(this::visit);
        } else if (type instanceof GenericArrayType array) {
            visit(array.getGenericComponentType());
        } else if (type instanceof WildcardType wildcard) {
            visit(wildcard.getUpperBounds()[0]);
        } else if (type instanceof Class<?> named) {
            if (named.isArray()) {
                visit(named.getComponentType());
            } else if (named.isPrimitive() || named.getName().startsWith("java.")) {
                plain &= named.isPrimitive()
                        || named.isEnum()
                        || PLAIN.contains(named)
                        || named.getPackageName().equals("java.time");
            } else {
                plain &= named.isRecord() || named.isEnum() || JavaBeans.isPlain(named);
                visitClass(named);
            }
        }
    }

    private void visitClass(Class<?> type) {
        classes.add(type);
        note(type, type);
        note(type.getPackage(), type);
        visit(type.getGenericSuperclass());
        Arrays.stream(type.getGenericInterfaces()).forEach(this::visit);
        if (type.isSealed()) {
            Arrays.stream(type.getPermittedSubclasses()).forEach(this::visit);
        }
        JsonSubTypes subtypes = type.getAnnotation(JsonSubTypes.class);
        if (subtypes != null) {
            Arrays.stream(subtypes.value()).forEach(subtype -> visit(subtype.value()));
        }
        for (Field field : type.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                note(field, type);
                noteUse(field.getAnnotatedType(), type);
                visit(field.getGenericType());
            }
        }
        Arrays.stream(type.getDeclaredConstructors()).forEach(constructor -> noteCall(constructor, type));
        for (Method method : type.getDeclaredMethods()) {
            noteCall(method, type);
            noteUse(method.getAnnotatedReturnType(), type);
        }
    }

    private void noteCall(Executable executable, Class<?> place) {
        note(executable, place);
        Arrays.stream(executable.getParameters()).forEach(parameter -> note(parameter, place));
    }

    private void noteUse(AnnotatedType use, Class<?> place) {
        note(use, place);
        if (use instanceof AnnotatedParameterizedType parameterized) {
            Arrays.stream(parameterized.getAnnotatedActualTypeArguments()).forEach(inner -> noteUse(inner, place));
        } else if (use instanceof AnnotatedArrayType array) {
            noteUse(array.getAnnotatedGenericComponentType(), place);
        }
    }

    private void note(AnnotatedElement element, Class<?> place) {
        for (Annotation annotation : element.getDeclaredAnnotations()) {
            found.putIfAbsent(annotation.annotationType(), place);
        }
    }
}
