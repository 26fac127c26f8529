package dev.waybill.internal.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.jsontype.impl.AsPropertyTypeDeserializer;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lets the key that names an object's subtype be spelled as freely as any other. */
class SubtypeNames extends DelegatingDeserializer {
    private static final long serialVersionUID = 1L;

    SubtypeNames(JsonDeserializer<?> standard) {
        super(standard);
    }

    /** Null if the subtype is not named by a key of the object. */
    static @Nullable String key(JsonTypeInfo.Value info) {
        boolean keyed = info.getInclusionType() == JsonTypeInfo.As.PROPERTY
                || info.getInclusionType() == JsonTypeInfo.As.EXISTING_PROPERTY;
        String name = info.getPropertyName();
        if (!keyed) {
            return null;
        }
        return name == null || name.isEmpty() ? info.getIdType().getDefaultPropertyName() : name;
    }

    /** What an object lacks whose subtype was not found. */
    static String expected(JavaType base, DeserializationConfig config) {
        AnnotatedClass annotated = config.introspectClassAnnotations(base).getClassInfo();
        JsonTypeInfo.Value info = config.getAnnotationIntrospector().findPolymorphicTypeInfo(config, annotated);
        String key = info == null ? null : key(info);
        List<String> names = config.getSubtypeResolver().collectAndResolveSubtypesByTypeId(config, annotated).stream()
                .filter(subtype -> !Modifier.isAbstract(subtype.getType().getModifiers()))
                .map(subtype -> subtype.hasName() ? subtype.getName() : defaultName(subtype.getType(), info))
                .toList();
        return "it names no subtype of " + base.getRawClass().getSimpleName() + "; "
                + (key == null ? "send" : "set '" + key + "' to") + " one of " + names;
    }

    private static String defaultName(Class<?> type, JsonTypeInfo.@Nullable Value info) {
        return info != null && info.getIdType() == JsonTypeInfo.Id.NAME
                ? type.getName().substring(type.getName().lastIndexOf('.') + 1)
                : type.getSimpleName();
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> standard) {
        return new SubtypeNames(standard);
    }

    @Override
    public Object deserializeWithType(JsonParser parser, DeserializationContext context, TypeDeserializer subtypes)
            throws IOException {
        String key = subtypes.getPropertyName();
        boolean keyed = subtypes instanceof AsPropertyTypeDeserializer && key != null;
        if (!keyed
                || !parser.hasToken(JsonToken.START_OBJECT)
                || (JsonReader.isFirstPass(context) && !(parser instanceof TreeParser))) {
            return _delegatee.deserializeWithType(parser, context, subtypes);
        }
        Map<String, JsonNode> fields = TreeParser.readFields(parser, context);
        List<String> spellings = fields.containsKey(key)
                ? List.of(key)
                : fields.keySet().stream()
                        .filter(name -> PropertyNames.fold(name).equals(PropertyNames.fold(key)))
                        .toList();
        if (spellings.size() > 1) {
            throw new Refusal("two other spellings of this name are present; send one").at(handledType(), key);
        }
        // With the key first, Jackson need not buffer the object again.
        Map<String, JsonNode> keyFirst = new LinkedHashMap<>();
        spellings.forEach(name -> keyFirst.put(key, fields.remove(name)));
        keyFirst.putAll(fields);
        try (JsonParser whole = TreeParser.over(keyFirst, parser)) {
            return _delegatee.deserializeWithType(whole, context, subtypes);
        }
    }
}
