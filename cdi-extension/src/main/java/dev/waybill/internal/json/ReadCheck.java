package dev.waybill.internal.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.AbstractDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.CreatorProperty;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.impl.UnsupportedTypeDeserializer;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.jsontype.impl.AsPropertyTypeDeserializer;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.util.ClassUtil;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds, without running any of its code, what would keep a type from being read. */
public final class ReadCheck {
    private final ObjectMapper mapper;
    private final DeserializationConfig config;
    private final DeserializationContext context;
    private final Set<JavaType> seen = new HashSet<>();
    private final Set<String> problems = new LinkedHashSet<>();

    ReadCheck(ObjectMapper mapper) {
        this.mapper = mapper;
        config = mapper.getDeserializationConfig();
        context = ((DefaultDeserializationContext) mapper.getDeserializationContext())
                .createInstance(config, NullNode.getInstance().traverse(mapper), mapper.getInjectableValues());
    }

    /** Each problem names a class or property, and its fix. */
    public static Set<String> of(ObjectMapper mapper, JavaType type) {
        ReadCheck check = new ReadCheck(mapper);
        try {
            check.visit(type, check.context.findContextualValueDeserializer(type, null), null, check.subtypesOf(type));
        } catch (JsonMappingException | IllegalArgumentException | IllegalStateException e) {
            check.problems.add(Definitions.problem(e));
        }
        return check.problems;
    }

    /** Null if the type has none. */
    @Nullable
    JsonDeserializer<?> deserializerOf(JavaType type) {
        try {
            return context.findContextualValueDeserializer(type, null);
        } catch (JsonMappingException | IllegalArgumentException | IllegalStateException unreadable) {
            return null;
        }
    }

    boolean canRead(SettableBeanProperty property, JavaType type, TokenBuffer written) {
        try (JsonParser parser = written.asParserOnFirstToken()) {
            return context.readPropertyValue(parser, property, type) != null;
        } catch (IOException | RuntimeException e) {
            return false;
        }
    }

    private @Nullable TypeDeserializer subtypesOf(JavaType type) throws JsonMappingException {
        return context.getFactory().findTypeDeserializer(config, type);
    }

    private void visit(
            JavaType type,
            @Nullable JsonDeserializer<?> wrapped,
            @Nullable SettableBeanProperty property,
            @Nullable TypeDeserializer subtypes)
            throws JsonMappingException {
        JsonDeserializer<?> deserializer = Definitions.innermost(wrapped);
        if (subtypes != null) {
            visitSubtypes(type, property, subtypes);
        } else if (deserializer instanceof AbstractDeserializer && deserializer.getObjectIdReader() == null) {
            problems.add(Definitions.nameless(type));
        } else if (deserializer instanceof UnsupportedTypeDeserializer) {
            problems.add(Definitions.needsModule(type));
        } else if (deserializer instanceof BeanDeserializerBase bean) {
            visitBean(type, bean, ObjectRules.in(wrapped));
        } else if (Definitions.holdsValues(type) && Definitions.isJacksons(deserializer)) {
            JavaType content = type.getContentType();
            if (content.getValueHandler() == null && !Definitions.convertsWhenReading(config, property)) {
                visit(
                        content,
                        context.findContextualValueDeserializer(content, property),
                        property,
                        content.getTypeHandler() instanceof TypeDeserializer own ? own : subtypesOf(content));
            }
        }
    }

    private void visitSubtypes(JavaType base, @Nullable SettableBeanProperty property, TypeDeserializer subtypes)
            throws JsonMappingException {
        Collection<NamedType> named = config.getSubtypeResolver()
                .collectAndResolveSubtypesByTypeId(config, property == null ? null : property.getMember(), base);
        List<JavaType> concrete = Definitions.concrete(config, base, named);
        if (concrete.isEmpty() && !subtypes.hasDefaultImpl() && Definitions.isJacksons(subtypes.getTypeIdResolver())) {
            problems.add(Definitions.nameless(base));
        }
        for (JavaType subtype : concrete) {
            JsonDeserializer<?> deserializer = context.findContextualValueDeserializer(subtype, property);
            visit(subtype, deserializer, null, null);
            if (subtypes instanceof AsPropertyTypeDeserializer
                    && Definitions.innermost(deserializer) instanceof BeanDeserializerBase bean
                    && subtypes.getPropertyName() != null
                    && bean.findProperty(subtypes.getPropertyName()) instanceof CreatorProperty
                    && !isVisible(base, property)) {
                problems.add(Definitions.name(subtype) + " would never get its '" + subtypes.getPropertyName()
                        + "', which names the subtype; set visible = true in @JsonTypeInfo");
            }
        }
    }

    private boolean isVisible(JavaType base, @Nullable SettableBeanProperty property) {
        return Stream.of(
                        property == null ? null : property.getMember(),
                        config.introspectClassAnnotations(base).getClassInfo())
                .filter(Objects::nonNull)
                .map(place -> config.getAnnotationIntrospector().findPolymorphicTypeInfo(config, place))
                .filter(Objects::nonNull)
                .findFirst()
                .map(JsonTypeInfo.Value::getIdVisible)
                .orElse(true);
    }

    private void visitBean(JavaType type, BeanDeserializerBase bean, @Nullable ObjectRules rules)
            throws JsonMappingException {
        if (!seen.add(type)) {
            return;
        }
        if (!Definitions.canMake(bean)) {
            problems.add(noCreator(type.getRawClass()));
            return;
        }
        if (rules == null) {
            return;
        }
        if (rules.names().isEmpty() && !Definitions.takesWholeValue(bean) && Definitions.hasState(config, type)) {
            problems.add(Definitions.name(type) + " has fields but no properties, so nothing would be read into it; "
                    + Definitions.EXPOSE_FIELDS);
        }
        for (PropertyNames.Unwrapped inner : rules.names().unwrapped()) {
            visit(inner.type(), context.findContextualValueDeserializer(inner.type(), null), null, null);
        }
        for (Iterator<SettableBeanProperty> all = bean.properties(); all.hasNext(); ) {
            SettableBeanProperty property = all.next();
            if (!property.isIgnorable() && !property.isInjectionOnly()) {
                checkDefault(type, property, rules.missing().defaults().get(property.getName()));
                if (!Definitions.isInner(property.getType())) {
                    visit(
                            property.getType(),
                            property.getValueDeserializer(),
                            property,
                            property.getValueTypeDeserializer());
                }
            }
        }
    }

    private void checkDefault(JavaType owner, SettableBeanProperty property, @Nullable JsonNode value) {
        if (value == null) {
            return;
        }
        try (JsonParser parser = value.traverse(mapper)) {
            parser.nextToken();
            var unused = property.deserialize(parser, context);
        } catch (IOException | RuntimeException e) {
            problems.add("the defaultValue of " + Definitions.name(owner) + "." + property.getName() + " is no valid "
                    + Definitions.name(property.getType()) + "; correct or remove it");
        }
    }

    private static String noCreator(Class<?> type) {
        String name = type.getSimpleName();
        if (Stream.of(type.getAnnotations())
                .anyMatch(annotation -> annotation.annotationType().getName().equals("kotlin.Metadata"))) {
            return name + " is a Kotlin class; add com.fasterxml.jackson.module:jackson-module-kotlin";
        }
        if (ClassUtil.isNonStaticInnerClass(type)) {
            return name + " is an inner class; make it static";
        }
        if (type.getName().startsWith("java.")) {
            return name + " is no data; use another type, or mark the property @JsonIgnore";
        }
        return name + " has no constructor that JSON can call; make it a record, compile with -parameters, or mark one"
                + " @JsonCreator. With Lombok, add @Builder and @Jacksonized";
    }
}
