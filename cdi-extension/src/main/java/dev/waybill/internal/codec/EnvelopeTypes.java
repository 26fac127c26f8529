package dev.waybill.internal.codec;

import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import java.lang.reflect.Type;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Recognises the payload types that can hold a whole CloudEvent: maps, trees, and types with an envelope's properties. */
final class EnvelopeTypes {
    private static final Set<String> NAMES = Set.of("data", "specversion");

    private final Supplier<ObjectMapper> mapper;
    private final Map<Type, Boolean> known = new ConcurrentHashMap<>();

    EnvelopeTypes(Supplier<ObjectMapper> mapper) {
        this.mapper = mapper;
    }

    boolean holds(Type type) {
        return known.computeIfAbsent(type, key -> inspect(mapper.get().constructType(key)));
    }

    boolean holdsEach(Type type) {
        JavaType list = mapper.get().constructType(type);
        return holds(list.isContainerType() ? list.getContentType() : type);
    }

    private boolean inspect(JavaType type) {
        if (type.isMapLikeType()
                || type.isJavaLangObject()
                || type.isTypeOrSubTypeOf(JsonNode.class)
                || type.getRawClass().getName().startsWith("jakarta.json.")) {
            return true;
        }
        if (type.isReferenceType()) {
            return inspect(type.getContentType());
        }
        if (type.isContainerType()
                || type.isPrimitive()
                || type.getRawClass().getName().startsWith("java.")) {
            return false;
        }
        DeserializationConfig config = mapper.get().getDeserializationConfig();
        return config
                        .getSubtypeResolver()
                        .collectAndResolveSubtypesByTypeId(
                                config, config.introspectClassAnnotations(type).getClassInfo())
                        .stream()
                        .<Class<?>>map(NamedType::getType)
                        .anyMatch(subtype -> hasEnvelopeProperty(config, config.constructType(subtype)))
                || hasEnvelopeProperty(config, type);
    }

    private static boolean hasEnvelopeProperty(DeserializationConfig config, JavaType type) {
        return config.introspect(type).findProperties().stream()
                .anyMatch(property -> NAMES.contains(property.getName().toLowerCase(Locale.ROOT)));
    }
}
