package dev.waybill.internal.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.PolymorphicTypeValidator;
import com.fasterxml.jackson.databind.type.LogicalType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.fasterxml.jackson.databind.util.LRUMap;
import com.fasterxml.jackson.databind.util.LookupCache;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.waybill.JsonCustomizer;
import dev.waybill.internal.config.Libraries;
import java.util.List;
import java.util.Optional;

/** Sets Jackson up to read what has one meaning, and to refuse what it would otherwise guess. */
public final class PayloadMapper {
    static final int MAX_DEPTH = 200;
    static final int MAX_NUMBER_LENGTH = 1000;

    private static final String KOTLIN_MODULE = "com.fasterxml.jackson.module.kotlin.KotlinModule";

    private PayloadMapper() {}

    /** A parser factory with Waybill's limits, which refuses a repeated key. */
    public static JsonFactory factory() {
        return JsonFactory.builder()
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION, StreamReadFeature.USE_FAST_DOUBLE_PARSER)
                .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(MAX_DEPTH)
                        .maxNumberLength(MAX_NUMBER_LENGTH)
                        .maxStringLength(Integer.MAX_VALUE) // max-message-size is the bound.
                        .build())
                .streamWriteConstraints(StreamWriteConstraints.builder()
                        .maxNestingDepth(MAX_DEPTH)
                        .build())
                .build();
    }

    public static ObjectMapper create(List<JsonCustomizer> customizers) {
        JacksonVersion.check();
        ObjectMapper mapper = strict();
        mapper.registerModule(ReadingRules.module(mapper));
        customizers.forEach(customizer -> customizer.customize(mapper));
        // Last, since Jackson keeps the first module of a kind, and a customizer may have configured its own.
        kotlinModule().ifPresent(mapper::registerModule);
        return mapper;
    }

    private static ObjectMapper strict() {
        // A server's own Jackson outlives the application, so its shared caches must not hold our classes.
        LookupCache<Object, JavaType> ownTypes = new LRUMap<>(16, 1000);
        AnnotationIntrospector annotations = new ImpliedAnnotations();
        if (Libraries.has("jakarta.json.bind.annotation.JsonbProperty")) {
            annotations = AnnotationIntrospector.pair(annotations, JsonbNames.create());
        }
        return JsonMapper.builder(factory())
                .typeFactory(TypeFactory.defaultInstance().withCache(ownTypes))
                .annotationIntrospector(annotations)
                .polymorphicTypeValidator(new NoClassNames())
                .addModules(new JavaTimeModule(), new Jdk8Module())
                .enable(
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                        DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
                .disable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.ACCEPT_FLOAT_AS_INT,
                        DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(
                        SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
                .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
                .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
                .defaultLeniency(false)
                .withCoercionConfig(
                        LogicalType.Textual,
                        text -> text.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                                .setCoercion(CoercionInputShape.Float, CoercionAction.Fail)
                                .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail))
                .build();
    }

    private static Optional<com.fasterxml.jackson.databind.Module> kotlinModule() {
        try {
            return Optional.of(
                    Class.forName(KOTLIN_MODULE, true, Thread.currentThread().getContextClassLoader())
                            .asSubclass(com.fasterxml.jackson.databind.Module.class)
                            .getConstructor()
                            .newInstance());
        } catch (ReflectiveOperationException | LinkageError absent) {
            // Deployment names the module if a payload needs it.
            return Optional.empty();
        }
    }

    /** Denies every type whose subtype a message would name by class, before any message is read. */
    private static final class NoClassNames extends PolymorphicTypeValidator.Base {
        private static final long serialVersionUID = 1L;

        @Override
        public Validity validateBaseType(MapperConfig<?> config, JavaType base) {
            return Validity.DENIED;
        }

        /** That leaves only the names that Jackson deduces from its own list of subtypes. */
        @Override
        public Validity validateSubClassName(MapperConfig<?> config, JavaType base, String name) {
            return Validity.ALLOWED;
        }
    }
}
