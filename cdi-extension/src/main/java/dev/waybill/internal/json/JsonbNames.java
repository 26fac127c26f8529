package dev.waybill.internal.json;

import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbTransient;
import org.jspecify.annotations.Nullable;

/** Lets Jackson honour the two JSON-B annotations that decide which properties exist. */
final class JsonbNames extends NopAnnotationIntrospector {
    private static final long serialVersionUID = 1L;

    static AnnotationIntrospector create() {
        return new JsonbNames();
    }

    @Override
    public @Nullable PropertyName findNameForSerialization(Annotated member) {
        JsonbProperty property = member.getAnnotation(JsonbProperty.class);
        return property == null || property.value().isEmpty() ? null : PropertyName.construct(property.value());
    }

    @Override
    public @Nullable PropertyName findNameForDeserialization(Annotated member) {
        return findNameForSerialization(member);
    }

    @Override
    public boolean hasIgnoreMarker(AnnotatedMember member) {
        return member.hasAnnotation(JsonbTransient.class);
    }
}
