package dev.waybill.internal.codec;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessageId;
import dev.waybill.spi.Failures;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the {@link MessageId} property of a payload. Each of its subtypes may have its own. */
final class PayloadIds {
    private static final Set<Class<?>> TYPES =
            Set.of(String.class, UUID.class, int.class, Integer.class, long.class, Long.class, BigInteger.class);

    private final Map<Class<?>, List<Member>> marked = new ConcurrentHashMap<>();

    private PayloadIds() {}

    /** Null if no class of the payload has the annotation. */
    static @Nullable PayloadIds of(TypeGraph graph, Consumer<String> problems) {
        if (!graph.annotations().containsKey(MessageId.class)) {
            return null;
        }
        graph.classes().forEach(type -> check(type, problems));
        return new PayloadIds();
    }

    @Nullable
    String read(Object payload) {
        List<Member> members = marked.computeIfAbsent(payload.getClass(), PayloadIds::find);
        try {
            Object id = members.isEmpty() ? null : valueOf(members.get(0), payload);
            return id == null ? null : id.toString();
        } catch (ReflectiveOperationException e) {
            throw new InvalidMessageException("Cannot read the payload's @MessageId: " + Failures.summary(e), e);
        }
    }

    private static void check(Class<?> type, Consumer<String> problems) {
        List<Member> members = find(type);
        // A record's component marks its field and its accessor, and an override repeats its method.
        List<String> properties = members.stream()
                .map(member ->
                        member.getName().replaceFirst("^get(?=[A-Z])", "").toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
        if (properties.size() > 1) {
            problems.accept(type.getName() + " has @MessageId on each of " + properties
                    + "; keep one, or mark a method that joins them");
        }
        for (Member member : members) {
            Class<?> held = member instanceof Method method ? method.getReturnType() : ((Field) member).getType();
            if (!TYPES.contains(held)
                    || Modifier.isStatic(member.getModifiers())
                    || (member instanceof Method method && method.getParameterCount() > 0)) {
                problems.accept(type.getName() + " has @MessageId on '" + member.getName()
                        + "'; put it on a component, field or getter that is a String, UUID or whole number");
            }
        }
    }

    /** Methods come first, since a field may be private to another module. */
    private static List<Member> find(Class<?> type) {
        List<Class<?>> classes = Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .toList();
        return Stream.<AccessibleObject[]>concat(
                        Stream.concat(
                                Stream.<Method[]>of(type.getMethods()),
                                classes.stream().map(Class::getDeclaredMethods)),
                        Stream.concat(
                                classes.stream()
                                        .flatMap(PayloadIds::interfacesOf)
                                        .map(Class::getDeclaredMethods),
                                classes.stream().map(Class::getDeclaredFields)))
                .flatMap(Stream::of)
                .filter(member -> member.isAnnotationPresent(MessageId.class) && member.trySetAccessible())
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
