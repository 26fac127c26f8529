package dev.waybill.internal.codec;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessageId;
import dev.waybill.OrderingKey;
import dev.waybill.internal.contract.OrderingKeys;
import dev.waybill.spi.Failures;
import java.lang.annotation.Annotation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the one property of a payload that has an annotation. Each of its subtypes may have its own. */
final class MarkedProperty {
    private static final Set<Class<?>> ID_TYPES =
            Set.of(String.class, UUID.class, int.class, Integer.class, long.class, Long.class, BigInteger.class);

    private final Class<? extends Annotation> annotation;
    private final String name;
    private final Predicate<Class<?>> allowed;
    private final String types;
    private final Map<Class<?>, List<Member>> marked = new ConcurrentHashMap<>();

    private MarkedProperty(Class<? extends Annotation> annotation, Predicate<Class<?>> allowed, String types) {
        this.allowed = allowed;
        this.types = types;
        this.annotation = annotation;
        name = "@" + annotation.getSimpleName();
    }

    /** Null if no class of the payload has a {@link MessageId}. */
    static @Nullable MarkedProperty id(TypeGraph graph, Consumer<String> problems) {
        return of(MessageId.class, ID_TYPES::contains, "a String, UUID or whole number", graph, problems);
    }

    /** Null if no class of the payload has an {@link OrderingKey}. */
    static @Nullable MarkedProperty key(TypeGraph graph, Consumer<String> problems) {
        return of(OrderingKey.class, OrderingKeys::allows, OrderingKeys.TYPES, graph, problems);
    }

    private static @Nullable MarkedProperty of(
            Class<? extends Annotation> annotation,
            Predicate<Class<?>> allowed,
            String types,
            TypeGraph graph,
            Consumer<String> problems) {
        if (!graph.annotations().containsKey(annotation)) {
            return null;
        }
        MarkedProperty property = new MarkedProperty(annotation, allowed, types);
        graph.classes().forEach(type -> property.check(type, problems));
        return property;
    }

    boolean isOn(Class<?> type) {
        return !members(type).isEmpty();
    }

    @Nullable
    Object read(Object payload) {
        List<Member> members = members(payload.getClass());
        try {
            Object value = members.isEmpty() ? null : valueOf(members.get(0), payload);
            if (value != null && !allowed.test(value.getClass())) {
                throw new InvalidMessageException(
                        "The payload's " + name + " is a " + value.getClass().getName() + "; use " + types);
            }
            return value;
        } catch (ReflectiveOperationException e) {
            throw new InvalidMessageException("Cannot read the payload's " + name + ": " + Failures.summary(e), e);
        }
    }

    private List<Member> members(Class<?> type) {
        List<Member> known = marked.get(type);
        return known != null ? known : marked.computeIfAbsent(type, this::find);
    }

    private void check(Class<?> type, Consumer<String> problems) {
        List<Member> members = find(type);
        // A record's component marks its field and its accessor, and an override repeats its method.
        List<String> properties = members.stream()
                .map(member ->
                        member.getName().replaceFirst("^get(?=[A-Z])", "").toLowerCase(Locale.ROOT))
                .distinct()
                .sorted()
                .toList();
        if (properties.size() > 1) {
            problems.accept(type.getName() + " has " + name + " on each of " + properties
                    + "; keep one, or mark a method that joins them");
        }
        for (Member member : members) {
            Type held =
                    member instanceof Method method ? method.getGenericReturnType() : ((Field) member).getGenericType();
            // What a type variable stands for is checked in each payload.
            if (!(held instanceof TypeVariable<?> || (held instanceof Class<?> plain && allowed.test(plain)))
                    || Modifier.isStatic(member.getModifiers())
                    || (member instanceof Method method && method.getParameterCount() > 0)) {
                problems.accept(type.getName() + " has " + name + " on '" + member.getName()
                        + "'; put it on a component, field or getter that is " + types);
            }
        }
    }

    /** Methods come first, since a field may be private to another module. */
    private List<Member> find(Class<?> type) {
        List<Class<?>> classes = Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .toList();
        return Stream.<AccessibleObject[]>concat(
                        Stream.concat(
                                Stream.<Method[]>of(type.getMethods()),
                                classes.stream().map(Class::getDeclaredMethods)),
                        Stream.concat(
                                classes.stream()
                                        .flatMap(MarkedProperty::interfacesOf)
                                        .map(Class::getDeclaredMethods),
                                classes.stream().map(Class::getDeclaredFields)))
                .flatMap(Stream::of)
                .filter(member -> member.isAnnotationPresent(annotation) && member.trySetAccessible())
                .map(Member.class::cast)
                .filter(member -> !member.isSynthetic())
                .toList();
    }

    private static Stream<Class<?>> interfacesOf(Class<?> type) {
        return Stream.of(type.getInterfaces()).flatMap(each -> Stream.concat(Stream.of(each), interfacesOf(each)));
    }

    private static @Nullable Object valueOf(Member member, Object payload) throws ReflectiveOperationException {
        return member instanceof Method method ? method.invoke(payload) : ((Field) member).get(payload);
    }
}
