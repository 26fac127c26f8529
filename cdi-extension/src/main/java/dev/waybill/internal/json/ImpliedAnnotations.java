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
import java.lang.reflect.Parameter;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes from the class file what Jackson 2 would need annotations for: constructor parameters, and permitted subtypes. */
final class ImpliedAnnotations extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1L;

    @Override
    public @Nullable String findImplicitPropertyName(AnnotatedMember member) {
        String annotated = super.findImplicitPropertyName(member);
        if (annotated == null
                && member instanceof AnnotatedParameter parameter
                && parameter.getOwner().getAnnotated() instanceof Executable creator
                && takesProperties(creator)) {
            Parameter declared = creator.getParameters()[parameter.getIndex()];
            if (declared.isNamePresent()) {
                return declared.getName();
            }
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
