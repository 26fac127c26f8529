package dev.waybill.internal.json;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeId;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.CreatorProperty;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.std.EnumDeserializer;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.PropertyWriter;
import com.fasterxml.jackson.databind.ser.impl.UnknownSerializer;
import com.fasterxml.jackson.databind.ser.impl.UnsupportedTypeSerializer;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import com.fasterxml.jackson.databind.ser.std.JsonValueSerializer;
import com.fasterxml.jackson.databind.ser.std.StdKeySerializers;
import com.fasterxml.jackson.databind.util.NameTransformer;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds, without running any of its code, what a type cannot write, or writes but would not read back. */
public final class WriteCheck {
    private static final String ONE_WAY = ", or if that is meant, say so with @JsonProperty(access = ";

    private final ObjectMapper mapper;
    private final SerializationConfig config;
    private final SerializerProvider provider;
    private final ReadCheck reading;
    private final Set<JavaType> seen = new HashSet<>();
    private final Set<String> problems = new LinkedHashSet<>();

    private WriteCheck(ObjectMapper mapper) {
        this.mapper = mapper;
        config = mapper.getSerializationConfig();
        provider = mapper.getSerializerProviderInstance();
        reading = new ReadCheck(mapper);
    }

    /** Each problem names a class or property, and its fix. A class that cannot be read at all is not among them. */
    public static Set<String> of(ObjectMapper mapper, JavaType type) {
        WriteCheck check = new WriteCheck(mapper);
        try {
            check.visit(type, null);
        } catch (JsonMappingException | IllegalArgumentException | IllegalStateException e) {
            check.problems.add(Definitions.problem(e));
        }
        return check.problems;
    }

    private void visit(JavaType type, @Nullable BeanPropertyWriter property) throws JsonMappingException {
        if (type.isMapLikeType()) {
            checkKey(type.getKeyType(), property);
        }
        if (Definitions.holdsValues(type)) {
            visit(type.getContentType(), property);
            return;
        }
        if (type.isJavaLangObject() || Definitions.isJdkValue(type)) {
            return;
        }
        TypeSerializer subtypes = property != null && property.getTypeSerializer() != null
                ? property.getTypeSerializer()
                : provider.findTypeSerializer(type);
        List<JavaType> classes = Definitions.concrete(
                config,
                type,
                config.getSubtypeResolver()
                        .collectAndResolveSubtypesByClass(
                                config, property == null ? null : property.getMember(), type));
        for (JavaType each : classes) {
            if (seen.add(each)) {
                visitClass(each, subtypes);
            }
        }
    }

    /** Jackson writes a key that it does not know by toString, which is of use only if the class has its own. */
    private void checkKey(JavaType key, @Nullable BeanPropertyWriter property) throws JsonMappingException {
        Class<?> type = key.getRawClass();
        boolean generated = Stream.of(type.getMethods())
                .anyMatch(method -> method.getName().equals("toString")
                        && method.getParameterCount() == 0
                        && (method.getDeclaringClass() == Object.class
                                || (type.isRecord() && Modifier.isFinal(method.getModifiers()))));
        if (generated
                && !key.isJavaLangObject()
                && !key.isAbstract()
                && (property == null
                        || config.getAnnotationIntrospector().findKeySerializer(property.getMember()) == null)
                && provider.findKeySerializer(key, property) instanceof StdKeySerializers.Default) {
            problems.add(Definitions.name(key) + " is a map's key, and would be written as its toString; mark the"
                    + " value that stands for it @JsonValue");
        }
    }

    private void visitClass(JavaType type, @Nullable TypeSerializer subtypes) throws JsonMappingException {
        JsonSerializer<?> serializer = provider.findValueSerializer(type, null);
        if (serializer instanceof UnsupportedTypeSerializer) {
            problems.add(Definitions.needsModule(type));
        } else if (serializer instanceof UnknownSerializer) {
            // A subclass may have some, and is written as what it is.
            if (mapper.isEnabled(SerializationFeature.FAIL_ON_EMPTY_BEANS)
                    && (type.isFinal() || Definitions.hasState(config, type))) {
                problems.add(Definitions.name(type) + " has no properties to write; " + Definitions.EXPOSE_FIELDS);
            }
        } else if (serializer instanceof BeanSerializerBase bean) {
            visitBean(type, bean, subtypes);
        } else if (serializer instanceof JsonValueSerializer
                && Definitions.innermost(reading.deserializerOf(type)) instanceof BeanDeserializerBase read
                && Definitions.canMake(read)
                && !Definitions.takesWholeValue(read)) {
            problems.add(Definitions.name(type) + " is written as its @JsonValue but read as an object; mark the"
                    + " constructor that takes that value @JsonCreator(mode = DELEGATING)");
        }
    }

    private void visitBean(JavaType type, BeanSerializerBase bean, @Nullable TypeSerializer subtypes)
            throws JsonMappingException {
        Map<String, BeanPropertyWriter> written = new LinkedHashMap<>();
        collect(type, bean, NameTransformer.NOP, written);
        if (subtypes != null
                && subtypes.getTypeInclusion() == JsonTypeInfo.As.PROPERTY
                && written.containsKey(subtypes.getPropertyName())) {
            problems.add(Definitions.name(type) + " would write '" + subtypes.getPropertyName() + "' twice, since that"
                    + " also names the subtype; set include = EXISTING_PROPERTY in @JsonTypeInfo");
        }
        JsonDeserializer<?> deserializer = reading.deserializerOf(type);
        ObjectRules rules = ObjectRules.in(deserializer);
        BeanDeserializerBase read = rules != null
                        && Definitions.innermost(deserializer) instanceof BeanDeserializerBase made
                        && Definitions.canMake(made)
                ? made
                : null;
        if (deserializer instanceof EnumDeserializer) {
            problems.add(Definitions.name(type) + " is written as an object but read by name; give it a @JsonCreator");
        }
        if (rules != null && read != null && !Definitions.takesWholeValue(read)) {
            compare(type, written, read, rules.names());
        } else if (read != null && !readsObjects(read.getValueInstantiator())) {
            problems.add(
                    Definitions.name(type) + " is written as an object but read from a bare value; mark the getter of"
                            + " that value @JsonValue, or name the constructor's parameter with @JsonProperty");
        }
        for (BeanPropertyWriter property : written.values()) {
            if (!Definitions.convertsWhenWriting(config, property)) {
                checkPattern(type, property, read == null ? null : read.findProperty(property.getName()));
                visit(requireNonNullElse(property.getSerializationType(), property.getType()), property);
            }
        }
    }

    private static boolean readsObjects(ValueInstantiator maker) {
        return maker.canCreateUsingDefault()
                || maker.canCreateFromObjectWith()
                || maker.canCreateUsingDelegate()
                || maker.canCreateUsingArrayDelegate();
    }

    private void collect(
            JavaType owner, BeanSerializerBase bean, NameTransformer names, Map<String, BeanPropertyWriter> written)
            throws JsonMappingException {
        for (Iterator<PropertyWriter> all = bean.properties(); all.hasNext(); ) {
            // From Jackson 2.19, a @JsonAnyGetter is among the properties.
            if (!(all.next() instanceof BeanPropertyWriter property)
                    || property.getAnnotation(JsonAnyGetter.class) != null) {
                continue;
            }
            NameTransformer inner = property.isUnwrapping()
                    ? config.getAnnotationIntrospector().findUnwrappingNameTransformer(property.getMember())
                    : null;
            String name = names.transform(property.getName());
            if (inner == null) {
                if (written.put(name, property) != null) {
                    problems.add(Definitions.name(owner) + " would write '" + name
                            + "' twice; give its @JsonUnwrapped a prefix");
                }
            } else if (!property.getType().equals(owner)
                    && provider.findValueSerializer(property.getType()) instanceof BeanSerializerBase unwrapped) {
                collect(owner, unwrapped, NameTransformer.chainedTransformer(names, inner), written);
            }
        }
    }

    private void compare(
            JavaType type, Map<String, BeanPropertyWriter> written, BeanDeserializerBase read, PropertyNames names) {
        Set<String> arriving = new HashSet<>();
        written.keySet().forEach(name -> arriving.addAll(names.meanings(name)));
        for (Iterator<SettableBeanProperty> all = read.properties(); all.hasNext(); ) {
            SettableBeanProperty property = all.next();
            String subject = Definitions.name(type) + "." + property.getName();
            if (!arriving.contains(property.getName())) {
                Optional<String> twin = written.keySet().stream()
                        .filter(name -> names.meanings(name).isEmpty()
                                && requireNonNull(written.get(name)).getType().equals(property.getType()))
                        .findFirst();
                if (!isOneWay(type, property) && (twin.isPresent() || holdsAValue(type, property))) {
                    problems.add(subject + " is read but never written; "
                            + twin.map(name -> "if it is '" + name + "', give both one name with @JsonProperty")
                                    .orElse("add a getter")
                            + ONE_WAY + "WRITE_ONLY)");
                }
            } else if (MissingValues.hasDefault(property) && property.getType().isPrimitive()) {
                WrittenProperties writing = new WrittenProperties(config, type.getRawClass());
                if (!property.getMetadata().getDefaultValue().matches("0(\\.0+)?|false")
                        && (writing.omitsZero(property.getName())
                                || (property instanceof CreatorProperty
                                        && writing.omitsInitialValue(property.getName())))) {
                    problems.add(subject + " is left out when it is zero, and would then be read as its defaultValue;"
                            + " mark it @JsonInclude(ALWAYS)");
                }
            }
        }
    }

    private boolean isOneWay(JavaType type, SettableBeanProperty property) {
        AnnotationIntrospector annotations = config.getAnnotationIntrospector();
        AnnotatedMember member = property.getMember();
        if (property.isIgnorable() || property.getInjectableValueId() != null || member == null) {
            return true;
        }
        AnnotationIntrospector.ReferenceProperty reference = annotations.findReferenceType(member);
        BeanDescription description = config.introspect(type);
        JsonIgnoreProperties.Value ignorals =
                config.getDefaultPropertyIgnorals(type.getRawClass(), description.getClassInfo());
        AnnotatedField field = new WrittenProperties(config, type.getRawClass()).fieldNamed(property.getName());
        return annotations.findPropertyAccess(member) == JsonProperty.Access.WRITE_ONLY
                || (reference != null && reference.isBackReference())
                || member.hasAnnotation(JsonTypeId.class)
                || (ignorals != null && ignorals.findIgnoredForSerialization().contains(property.getName()))
                || (field != null && (field.isTransient() || annotations.hasIgnoreMarker(field)))
                || hasIgnoredGetter(description, property.getName());
    }

    private boolean hasIgnoredGetter(BeanDescription description, String name) {
        for (AnnotatedMethod method : description.getClassInfo().memberMethods()) {
            if (method.getName().matches("(?i)(get|is)?" + Pattern.quote(name))
                    && config.getAnnotationIntrospector().hasIgnoreMarker(method)) {
                return true;
            }
        }
        return false;
    }

    /** A setter with no field of its own, as for a property's former name, has nothing to lose. */
    private boolean holdsAValue(JavaType type, SettableBeanProperty property) {
        return property.getType().isPrimitive()
                || property instanceof CreatorProperty
                || new WrittenProperties(config, type.getRawClass()).fieldNamed(property.getName()) != null;
    }

    private void checkPattern(JavaType owner, BeanPropertyWriter property, @Nullable SettableBeanProperty read) {
        JavaType type = property.getType();
        while (Definitions.holdsValues(type)) {
            type = type.getContentType();
        }
        Object sample = Times.SAMPLES.get(type.getRawClass());
        if (sample == null
                || !property.findPropertyFormat(config, type.getRawClass()).hasPattern()) {
            return;
        }
        String subject = "the pattern of " + Definitions.name(owner) + "." + property.getName();
        String fix = " " + Definitions.name(type) + "; give it the fields and the timezone that this type needs";
        try (TokenBuffer written = new TokenBuffer(mapper, false)) {
            provider.findPrimaryPropertySerializer(type, property).serialize(sample, written, provider);
            if (read != null
                    && !Definitions.convertsWhenReading(config, read)
                    && !reading.canRead(read, type, written)) {
                problems.add(subject + " cannot be read back as a" + fix + ONE_WAY + "READ_ONLY)");
            }
        } catch (IOException | RuntimeException e) {
            problems.add(subject + " cannot write a" + fix);
        }
    }
}
