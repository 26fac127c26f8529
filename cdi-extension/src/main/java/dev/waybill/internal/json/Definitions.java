package dev.waybill.internal.json;

import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.std.StdDelegatingDeserializer;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.waybill.spi.Text;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the checks of reading and writing both ask about a type's definition. */
final class Definitions {
    static final String EXPOSE_FIELDS = "make it a record, give it getters, or mark its fields @JsonProperty";

    private Definitions() {}

    static String name(JavaType type) {
        return type.getRawClass().getSimpleName();
    }

    /** For a mistake that Jackson itself finds. */
    static String problem(Exception failure) {
        String words = failure instanceof JsonMappingException mapping
                ? mapping.getOriginalMessage()
                : String.valueOf(failure.getMessage());
        if (words.contains("Key deserializer")) {
            return "a map's key type cannot be made from text; use text, a number or an enum, or give it a constructor"
                    + " that takes a String (" + Text.line(words) + ")";
        }
        if (words.contains("PolymorphicTypeValidator")) {
            return "@JsonTypeInfo(use = CLASS) would load classes by name; use NAME";
        }
        return Text.line(words) + "; change the type, or add a JsonCustomizer";
    }

    static String nameless(JavaType type) {
        if (type.getRawClass().getName().startsWith("java.")) {
            return name(type) + " is abstract; use a concrete type, or mark the property @JsonIgnore";
        }
        return name(type) + " is abstract, and nothing says which subtype a message holds; add"
                + " @JsonTypeInfo(use = SIMPLE_NAME)" + (type.getRawClass().isSealed() ? "" : " and @JsonSubTypes");
    }

    static String needsModule(JavaType type) {
        return name(type) + " needs a Jackson module; register that in a JsonCustomizer";
    }

    /** The deserializer inside Waybill's rules. */
    static @Nullable JsonDeserializer<?> innermost(@Nullable JsonDeserializer<?> deserializer) {
        boolean wraps = deserializer instanceof SubtypeNames || deserializer instanceof WatchedProperty;
        return deserializer != null && wraps ? innermost(deserializer.getDelegatee()) : deserializer;
    }

    static boolean isJacksons(@Nullable Object part) {
        return part != null
                && part.getClass().getName().startsWith("com.fasterxml.jackson.")
                && !(part instanceof StdDelegatingDeserializer);
    }

    static boolean isJdkValue(JavaType type) {
        return type.isPrimitive()
                || (type.isFinal()
                        && Set.of("java.lang", "java.time")
                                .contains(type.getRawClass().getPackageName()));
    }

    static boolean holdsValues(JavaType type) {
        return (type.isContainerType() || type.isReferenceType()) && !type.equals(type.getContentType());
    }

    /** Jackson makes an inner class that is a property of its outer one. */
    static boolean isInner(JavaType type) {
        return ClassUtil.isNonStaticInnerClass(type.getRawClass());
    }

    static boolean canMake(BeanDeserializerBase bean) {
        return bean.getValueInstantiator().canInstantiate() || takesWholeValue(bean);
    }

    /** Whether it has a creator that takes the whole value. */
    static boolean takesWholeValue(BeanDeserializerBase bean) {
        ValueInstantiator maker = bean.getValueInstantiator();
        return maker.canCreateUsingDelegate()
                || maker.canCreateUsingArrayDelegate()
                || maker.canCreateFromString()
                || maker.canCreateFromInt()
                || maker.canCreateFromLong()
                || maker.canCreateFromBigInteger()
                || maker.canCreateFromDouble()
                || maker.canCreateFromBigDecimal()
                || maker.canCreateFromBoolean();
    }

    /** Whether it has a field that is neither transient nor ignored. */
    static boolean hasState(MapperConfig<?> config, JavaType type) {
        for (AnnotatedField field :
                config.introspectClassAnnotations(type).getClassInfo().fields()) {
            if (!field.isTransient() && !config.getAnnotationIntrospector().hasIgnoreMarker(field)) {
                return true;
            }
        }
        return false;
    }

    static List<JavaType> concrete(MapperConfig<?> config, JavaType base, Collection<NamedType> subtypes) {
        return subtypes.stream()
                .map(NamedType::getType)
                .filter(type -> base.isTypeOrSuperTypeOf(type) && (type.isEnum() || ClassUtil.isConcrete(type)))
                .map(type -> config.getTypeFactory().constructSpecializedType(base, type, true))
                .toList();
    }

    /** Whether the application's own code reads the property or its elements, which can then be anything. */
    static boolean convertsWhenReading(MapperConfig<?> config, @Nullable BeanProperty property) {
        AnnotatedMember member = property == null ? null : property.getMember();
        AnnotationIntrospector annotations = config.getAnnotationIntrospector();
        return member != null
                && (annotations.findDeserializer(member) != null
                        || annotations.findContentDeserializer(member) != null
                        || annotations.findDeserializationConverter(member) != null
                        || annotations.findDeserializationContentConverter(member) != null);
    }

    static boolean convertsWhenWriting(MapperConfig<?> config, BeanProperty property) {
        AnnotatedMember member = property.getMember();
        AnnotationIntrospector annotations = config.getAnnotationIntrospector();
        return member != null
                && (annotations.findSerializer(member) != null
                        || annotations.findContentSerializer(member) != null
                        || annotations.findSerializationConverter(member) != null
                        || annotations.findSerializationContentConverter(member) != null);
    }
}
