package dev.waybill.asyncapi.internal;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.victools.jsonschema.generator.CustomDefinition;
import com.github.victools.jsonschema.generator.FieldScope;
import com.github.victools.jsonschema.generator.Option;
import com.github.victools.jsonschema.generator.OptionPreset;
import com.github.victools.jsonschema.generator.SchemaBuilder;
import com.github.victools.jsonschema.generator.SchemaGenerator;
import com.github.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import com.github.victools.jsonschema.generator.SchemaVersion;
import com.github.victools.jsonschema.module.jackson.JacksonModule;
import com.github.victools.jsonschema.module.jackson.JacksonOption;
import dev.waybill.internal.config.Libraries;
import java.lang.reflect.Type;
import java.net.URI;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** JSON Schemas of payloads, with the property names that the application's own mapper gives. */
final class Schemas {
    private static final Map<Class<?>, String> FORMATS = Map.of(
            Instant.class, "date-time", OffsetDateTime.class, "date-time", LocalDate.class, "date", UUID.class, "uuid");

    private final ObjectMapper mapper;
    private final Map<Class<?>, List<BeanPropertyDefinition>> properties = new HashMap<>();
    private final SchemaBuilder builder;

    Schemas(ObjectMapper mapper) {
        this.mapper = mapper;
        SchemaGeneratorConfigBuilder config = new SchemaGeneratorConfigBuilder(
                        SchemaVersion.DRAFT_7, OptionPreset.PLAIN_JSON)
                .with(
                        Option.NULLABLE_FIELDS_BY_DEFAULT,
                        Option.MAP_VALUES_AS_ADDITIONAL_PROPERTIES,
                        Option.PLAIN_DEFINITION_KEYS)
                .without(Option.SCHEMA_VERSION_INDICATOR);
        // The first resolver with an answer wins, so these come before the modules'.
        config.forFields()
                .withIgnoreCheck(field -> propertyOf(field).isEmpty())
                .withPropertyNameOverrideResolver(field ->
                        propertyOf(field).map(BeanPropertyDefinition::getName).orElse(null))
                .withRequiredCheck(field -> field.getType().isPrimitive())
                .withNullableCheck(field -> field.getType().isPrimitive() ? false : null);
        config.forTypesInGeneral()
                .withStringFormatResolver(scope -> FORMATS.get(scope.getType().getErasedType()))
                .withCustomDefinitionProvider((type, generation) -> isText(type.getErasedType())
                        ? new CustomDefinition(mapper.createObjectNode().put("type", "string"), true)
                        : null);
        config.with(new JacksonModule(
                JacksonOption.FLATTENED_ENUMS_FROM_JSONVALUE, JacksonOption.FLATTENED_ENUMS_FROM_JSONPROPERTY));
        if (Libraries.has("jakarta.validation.Validator")) {
            Constraints.addTo(config);
        }
        builder = new SchemaGenerator(config.build()).buildMultipleSchemaDefinitions();
    }

    /** A node that {@link #definitions} completes. */
    ObjectNode of(Type payload) {
        return builder.createSchemaReference(payload);
    }

    /** The schemas that are shared or recursive. Call it last. */
    ObjectNode definitions() {
        return builder.collectDefinitions("components/schemas");
    }

    private static boolean isText(Class<?> type) {
        return type == byte[].class
                || type == URI.class
                || type == Currency.class
                || type == Locale.class
                || type == Date.class
                || (type.getPackageName().equals("java.time") && !type.isEnum());
    }

    private Optional<BeanPropertyDefinition> propertyOf(FieldScope field) {
        return properties
                .computeIfAbsent(
                        field.getDeclarationDetails().getSchemaTargetType().getErasedType(),
                        type -> mapper.getSerializationConfig()
                                .introspect(mapper.constructType(type))
                                .findProperties())
                .stream()
                .filter(property -> property.getInternalName().equals(field.getDeclaredName()))
                .findFirst();
    }
}
