package dev.waybill.internal.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.deser.AbstractDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.EnumDeserializer;
import com.fasterxml.jackson.databind.deser.std.PrimitiveArrayDeserializers;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.ArrayType;
import com.fasterxml.jackson.databind.type.ReferenceType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Puts the rules that Jackson has no feature flag for around its own deserializers. An application's are left alone. */
final class ReadingRules extends BeanDeserializerModifier {
    private static final long serialVersionUID = 1L;

    private final transient ObjectMapper mapper;
    private final transient Map<Class<?>, PropertyNames> names = new ConcurrentHashMap<>();
    private final transient Map<Class<?>, MissingValues> missing = new ConcurrentHashMap<>();

    private ReadingRules(ObjectMapper mapper) {
        this.mapper = mapper;
    }

    /** The rules ask the mapper how it writes, so that they read the same. */
    static SimpleModule module(ObjectMapper mapper) {
        ReadingRules rules = new ReadingRules(mapper);
        mapper.addHandler(new UnknownProperties(rules.names)).addHandler(new EnumNames(mapper));
        SimpleModule module =
                new SimpleModule("waybill").setDeserializerModifier(rules).setSerializerModifier(new EarlyMoments());
        Times.register(module, mapper);
        ExactDecimals.registerForTrees(module);
        return module;
    }

    @SuppressWarnings("unchecked") // A wrapper's declared type is Object, whatever it reads.
    static <T> void add(SimpleModule module, Class<T> type, JsonDeserializer<?> wrapper) {
        module.addDeserializer(type, (JsonDeserializer<T>) wrapper);
    }

    @Override
    public BeanDeserializerBuilder updateBuilder(
            DeserializationConfig config, BeanDescription description, BeanDeserializerBuilder builder) {
        names.put(description.getBeanClass(), PropertyNames.of(config, description, builder));
        missing.put(description.getBeanClass(), MissingValues.track(mapper, description, builder));
        // Jackson would skip unknown names without asking whether they are other spellings.
        builder.setIgnoreUnknownProperties(false);
        return builder;
    }

    @Override
    public JsonDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription description, JsonDeserializer<?> standard) {
        Class<?> type = description.getBeanClass();
        refuseClassNames(type);
        if (standard instanceof AbstractDeserializer) {
            return new SubtypeNames(standard);
        }
        if (standard instanceof BeanDeserializerBase bean) {
            PropertyNames known = names.get(type);
            return known == null || bean.getValueInstantiator().canCreateUsingDelegate()
                    ? standard
                    : new ObjectRules(bean, known, requireNonNull(missing.get(type)));
        }
        if (!Definitions.isJacksons(standard)) {
            return standard;
        }
        if (type == Object.class || type == Number.class) {
            return new ExactDecimals(standard);
        }
        if (TimeFormat.isLegacy(type) && Times.SAMPLES.containsKey(type)) {
            return new Times(standard, type, mapper);
        }
        if (type == boolean.class || type == Boolean.class) {
            return new Booleans(standard, false);
        }
        return Numbers.handles(type) ? new Numbers(standard, type) : standard;
    }

    @Override
    public JsonDeserializer<?> modifyReferenceDeserializer(
            DeserializationConfig config,
            ReferenceType type,
            BeanDescription description,
            JsonDeserializer<?> standard) {
        return Numbers.handles(type.getRawClass()) && Definitions.isJacksons(standard)
                ? new Numbers(standard, type.getRawClass())
                : standard;
    }

    @Override
    public JsonDeserializer<?> modifyEnumDeserializer(
            DeserializationConfig config, JavaType type, BeanDescription description, JsonDeserializer<?> standard) {
        return standard instanceof EnumDeserializer
                ? new EnumIndexes(standard, mapper.isEnabled(SerializationFeature.WRITE_ENUMS_USING_INDEX))
                : standard;
    }

    @Override
    public KeyDeserializer modifyKeyDeserializer(
            DeserializationConfig config, JavaType type, KeyDeserializer standard) {
        refuseClassNames(type.getRawClass());
        return standard;
    }

    @Override
    public JsonDeserializer<?> modifyArrayDeserializer(
            DeserializationConfig config, ArrayType type, BeanDescription description, JsonDeserializer<?> standard) {
        Class<?> element = type.getContentType().getRawClass();
        return standard instanceof PrimitiveArrayDeserializers && element != byte.class && Numbers.handles(element)
                ? new NumberArrays(standard, element)
                : standard;
    }

    private static void refuseClassNames(Class<?> type) {
        if (type == Class.class || type == JavaType.class) {
            throw new IllegalArgumentException("a " + type.getSimpleName() + " property would load classes by name");
        }
    }
}
