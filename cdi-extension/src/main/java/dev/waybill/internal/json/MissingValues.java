package dev.waybill.internal.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.CreatorProperty;
import com.fasterxml.jackson.databind.deser.NullValueProvider;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.util.AccessPattern;
import com.fasterxml.jackson.databind.util.ClassUtil;
import com.fasterxml.jackson.databind.util.NameTransformer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a property is that an object leaves out: its declared default, its initial value, or a mistake. Jackson
 * would leave a missing amount at 0, and takes a declared default for documentation.
 */
final class MissingValues {
    /** Asked only when something is missing, so a type's getters are not even looked at before. */
    private final Function<Class<?>, WrittenProperties> written;

    private final Map<String, JsonNode> defaults;
    private final List<WatchedProperty> watched;

    private MissingValues(
            Function<Class<?>, WrittenProperties> written,
            Map<String, JsonNode> defaults,
            List<WatchedProperty> watched) {
        this.written = written;
        this.defaults = defaults;
        this.watched = watched;
    }

    /** Makes each primitive, and each property with a default, tell when it is absent. */
    static MissingValues track(ObjectMapper mapper, BeanDescription type, BeanDeserializerBuilder builder) {
        Map<Class<?>, WrittenProperties> known = new ConcurrentHashMap<>();
        MissingValues missing = new MissingValues(
                owner -> known.computeIfAbsent(
                        owner, key -> new WrittenProperties(mapper.getSerializationConfig(), key)),
                new LinkedHashMap<>(),
                List.of());
        List<SettableBeanProperty> properties = new ArrayList<>();
        builder.getProperties().forEachRemaining(properties::add);
        int watched = 0;
        for (SettableBeanProperty property : properties) {
            if (hasDefault(property)) {
                missing.defaults.put(property.getName(), defaultOf(property, mapper));
            }
            if (matters(property) && !(property instanceof CreatorProperty)) {
                builder.addOrReplaceProperty(
                        property.withValueDeserializer(new WatchedProperty(property, watched++)), true);
            }
        }
        // The array is the instantiator's own, which Jackson also updates in place.
        SettableBeanProperty[] arguments =
                builder.getValueInstantiator().getFromObjectArguments(mapper.getDeserializationConfig());
        for (int i = 0; arguments != null && i < arguments.length; i++) {
            SettableBeanProperty argument = arguments[i];
            if (matters(argument)) {
                boolean listed = properties.contains(argument);
                boolean ignored = !listed || builder.hasIgnorable(argument.getName());
                arguments[i] = argument.withNullProvider(missing.new Argument(type.getBeanClass(), argument, ignored));
                if (listed) {
                    builder.addOrReplaceProperty(arguments[i], true);
                }
            }
        }
        return missing;
    }

    static boolean hasDefault(SettableBeanProperty property) {
        return property.getMetadata().hasDefaultValue();
    }

    /** The value of a constructor argument that no rule fills. */
    static @Nullable Object absent(JsonDeserializer<?> standard, DeserializationContext context)
            throws JsonMappingException {
        if (standard.handledType().isPrimitive() && isStrict(context)) {
            throw Refusal.missing();
        }
        return standard.getAbsentValue(context);
    }

    /** For one use of the type, which may ignore some of its properties. */
    MissingValues of(JsonDeserializer<?> deserializer) {
        List<WatchedProperty> remaining = new ArrayList<>();
        if (deserializer instanceof BeanDeserializerBase bean) {
            bean.properties().forEachRemaining(property -> {
                if (property.getValueDeserializer() instanceof WatchedProperty watching) {
                    remaining.add(watching);
                }
            });
        }
        return new MissingValues(written, defaults, remaining);
    }

    MissingValues renamed(NameTransformer transformer) {
        Map<String, JsonNode> renamed = new LinkedHashMap<>();
        defaults.forEach((name, value) -> renamed.put(transformer.transform(name), value));
        return new MissingValues(written, renamed, watched);
    }

    Map<String, JsonNode> defaults() {
        return defaults;
    }

    void fill(Map<String, JsonNode> fields, PropertyNames names) {
        defaults.forEach((property, value) -> {
            if (fields.keySet().stream().noneMatch(name -> names.meanings(name).contains(property))) {
                fields.put(property, value);
            }
        });
    }

    /** Reads an object, and then checks the fields and setters that it left out. */
    Object read(JsonDeserializer<?> bean, JsonParser parser, DeserializationContext context) throws IOException {
        if (watched.isEmpty()) {
            return bean.deserialize(parser, context);
        }
        Object outer = context.getAttribute(WatchedProperty.class);
        BitSet seen = new BitSet();
        context.setAttribute(WatchedProperty.class, seen);
        Object value = bean.deserialize(parser, context);
        context.setAttribute(WatchedProperty.class, outer);
        for (WatchedProperty property : watched) {
            if (value != null && !seen.get(property.index())) {
                checkAbsent(property.original(), value, context);
            }
        }
        return value;
    }

    private void checkAbsent(SettableBeanProperty property, Object bean, DeserializationContext context)
            throws IOException {
        if (hasDefault(property) && JsonReader.isFirstPass(context)) {
            throw new JsonReader.NeedsSecondPass();
        }
        if (!property.getType().isPrimitive() || !isStrict(context)) {
            return;
        }
        String name = property.getName();
        WrittenProperties writing = written.apply(bean.getClass());
        Object zero = ClassUtil.defaultValue(property.getType().getRawClass());
        boolean initialized = !zero.equals(requireNonNullElse(writing.valueIn(bean, name), zero));
        if (!writing.omitsZero(name)) {
            if (!initialized && !writing.omitsInitialValue(name)) {
                throw Refusal.missing().at(bean.getClass(), name);
            }
        } else if (initialized) {
            if (!property.getMember().getDeclaringClass().isInstance(bean)) {
                // A builder has made the bean, which can no longer be changed.
                throw Refusal.missing().at(bean.getClass(), name);
            }
            property.set(bean, zero);
        }
    }

    private static boolean matters(SettableBeanProperty property) {
        return property.getType().isPrimitive() || hasDefault(property);
    }

    private static boolean isStrict(DeserializationContext context) {
        return context.isEnabled(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
    }

    /** Text serves for every single value, since numbers and booleans are read from it too. */
    private static JsonNode defaultOf(SettableBeanProperty property, ObjectMapper mapper) {
        String text = property.getMetadata().getDefaultValue();
        try {
            return (text.startsWith("[") || text.startsWith("{"))
                            && !property.getType().hasRawClass(String.class)
                    ? mapper.readTree(text)
                    : TextNode.valueOf(text);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("the defaultValue of '" + property.getName() + "' is no JSON", e);
        }
    }

    /** Answers for a constructor argument that is null or absent. */
    private final class Argument implements NullValueProvider {
        private final Class<?> owner;
        private final SettableBeanProperty property;
        private final boolean ignored;

        Argument(Class<?> owner, SettableBeanProperty property, boolean ignored) {
            this.owner = owner;
            this.property = property;
            this.ignored = ignored;
        }

        @Override
        public @Nullable Object getNullValue(DeserializationContext context) throws JsonMappingException {
            return context.findContextualValueDeserializer(property.getType(), property)
                    .getNullValue(context);
        }

        /** Null leaves the answer to the argument's deserializer. */
        @Override
        public @Nullable Object getAbsentValue(DeserializationContext context) throws JsonMappingException {
            if (hasDefault(property) && !ignored && JsonReader.isFirstPass(context)) {
                throw new JsonReader.NeedsSecondPass();
            }
            if (!property.getType().isPrimitive()) {
                return null;
            }
            WrittenProperties writing = written.apply(owner);
            if (ignored
                    || !isStrict(context)
                    || writing.omitsZero(property.getName())
                    || writing.omitsInitialValue(property.getName())) {
                return ClassUtil.defaultValue(property.getType().getRawClass());
            }
            throw Refusal.missing();
        }

        @Override
        public AccessPattern getNullAccessPattern() {
            return AccessPattern.DYNAMIC;
        }
    }
}
