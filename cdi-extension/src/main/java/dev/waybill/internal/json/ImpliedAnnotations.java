package dev.waybill.internal.json;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes from the class file what Jackson 2 would need annotations for: constructor parameters, and permitted subtypes. */
final class ImpliedAnnotations extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1L;
    // Jackson puts all leading capitals in lower case.
    private static final Pattern GETTER = Pattern.compile("(?:get|is)(\\p{Lu}+)(.*)");

    @Override
    public @Nullable String findImplicitPropertyName(AnnotatedMember member) {
        String annotated = super.findImplicitPropertyName(member);
        if (annotated == null
                && member instanceof AnnotatedParameter parameter
                && parameter.getOwner().getAnnotated() instanceof Executable creator
                && takesProperties(creator)) {
            Parameter declared = creator.getParameters()[parameter.getIndex()];
            return onlyProperty(creator).orElse(declared.isNamePresent() ? declared.getName() : null);
        }
        return annotated;
    }

    @Override
    public @Nullable List<NamedType> findSubtypes(Annotated annotated) {
        List<NamedType> listed = super.findSubtypes(annotated);
        return listed == null
                        && annotated instanceof AnnotatedClass
                        && annotated.getRawType().isSealed()
                ? Stream.of(annotated.getRawType().getPermittedSubclasses())
                        .map(NamedType::new)
                        .toList()
                : listed;
    }

    /** Whether only the class file says that a constructor takes this property. */
    static boolean isImplied(SettableBeanProperty argument) {
        return argument.getMember() instanceof AnnotatedParameter parameter
                && parameter.getOwner().getAnnotated() instanceof Executable creator
                && !creator.isAnnotationPresent(JsonCreator.class)
                && !creator.getParameters()[parameter.getIndex()].isAnnotationPresent(JsonProperty.class)
                && takesProperties(creator);
    }

    /**
     * The name under which a class of one field, with one constructor for it, writes that field. Under any other name, or
     * none, Jackson would take the constructor for one that reads a bare value.
     */
    private static Optional<String> onlyProperty(Executable creator) {
        Class<?> type = creator.getDeclaringClass();
        List<Field> fields = Stream.of(type.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
                .toList();
        if (fields.size() != 1
                || creator.isAnnotationPresent(JsonCreator.class)
                || type.getDeclaredConstructors().length != 1
                || !List.of(creator.getParameterTypes())
                        .equals(List.of(fields.get(0).getType()))) {
            return Optional.empty();
        }
        String field = fields.get(0).getName();
        return Stream.of(type.getMethods())
                .filter(method -> method.getParameterCount() == 0)
                .map(method -> GETTER.matcher(method.getName()))
                .filter(getter -> getter.matches()
                        && (field.equalsIgnoreCase(getter.group(1) + getter.group(2)) || field.equals(getter.group())))
                .map(getter -> getter.group(1).toLowerCase(Locale.ROOT) + getter.group(2))
                .findFirst();
    }

    /** A name would turn a creator of one argument, which takes the whole value, into one that takes a property. */
    private static boolean takesProperties(Executable creator) {
        JsonCreator marked = creator.getAnnotation(JsonCreator.class);
        if (marked != null) {
            return creator.getParameterCount() > 1 || marked.mode() == JsonCreator.Mode.PROPERTIES;
        }
        Class<?> type = creator.getDeclaringClass();
        return creator instanceof Constructor<?>
                && !type.isRecord()
                && Stream.of(type.getDeclaredConstructors()).noneMatch(other -> other.getParameterCount() == 0)
                && Stream.<AnnotatedElement[]>of(
                                type.getDeclaredConstructors(),
                                type.getDeclaredMethods(),
                                type.getMethods(),
                                type.getDeclaredFields())
                        .flatMap(Stream::of)
                        .noneMatch(member -> member.isAnnotationPresent(JsonCreator.class)
                                || member.isAnnotationPresent(JsonValue.class));
    }
}
