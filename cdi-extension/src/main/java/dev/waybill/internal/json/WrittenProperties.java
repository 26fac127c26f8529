package dev.waybill.internal.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the mapper writes one class's properties, which decides what it means when a message leaves one out. */
final class WrittenProperties {
    private final SerializationConfig config;
    private final BeanDescription description;
    private final Map<String, BeanPropertyDefinition> properties = new HashMap<>();

    WrittenProperties(SerializationConfig config, Class<?> type) {
        this.config = config;
        description = config.introspect(config.constructType(type));
        for (BeanPropertyDefinition property : description.findProperties()) {
            properties.put(property.getName(), property);
        }
    }

    /** Whether it is left out while it has the value that a new object has. */
    boolean omitsInitialValue(String name) {
        JsonInclude.Value own = JsonInclude.Value.mergeAll(
                description.findPropertyInclusion(JsonInclude.Value.empty()),
                config.getDefaultPropertyInclusion(description.getBeanClass(), JsonInclude.Value.empty()));
        JsonInclude.Include asked = inclusionOf(name);
        return own.getValueInclusion() == JsonInclude.Include.NON_DEFAULT
                && (asked == JsonInclude.Include.NON_DEFAULT || asked == JsonInclude.Include.USE_DEFAULTS);
    }

    /** Whether it is left out while it is zero or false. */
    boolean omitsZero(String name) {
        JsonInclude.Include asked = inclusionOf(name);
        JsonInclude.Include inclusion = asked == JsonInclude.Include.USE_DEFAULTS
                ? description
                        .findPropertyInclusion(config.getDefaultPropertyInclusion())
                        .getValueInclusion()
                : asked;
        return inclusion == JsonInclude.Include.NON_DEFAULT && !omitsInitialValue(name);
    }

    /** What a bean holds for a property. Null if it has neither a getter nor a field of that name. */
    @Nullable
    Object valueIn(Object bean, String name) {
        BeanPropertyDefinition property = properties.get(name);
        AnnotatedMember member = property == null ? null : property.getAccessor();
        if (member == null) {
            member = fieldNamed(property == null ? name : property.getInternalName());
        }
        if (member == null) {
            return null;
        }
        member.fixAccess(true);
        return member.getValue(bean);
    }

    @Nullable
    AnnotatedField fieldNamed(String name) {
        for (AnnotatedField field : description.getClassInfo().fields()) {
            if (field.getName().equals(name)) {
                return field;
            }
        }
        return null;
    }

    private JsonInclude.Include inclusionOf(String name) {
        BeanPropertyDefinition property = properties.get(name);
        return property == null || !property.couldSerialize()
                ? JsonInclude.Include.USE_DEFAULTS
                : property.findInclusion().getValueInclusion();
    }
}
