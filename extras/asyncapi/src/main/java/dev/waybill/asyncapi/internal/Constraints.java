package dev.waybill.asyncapi.internal;

import com.github.victools.jsonschema.generator.MemberScope;
import com.github.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import com.github.victools.jsonschema.module.jakarta.validation.JakartaValidationModule;
import com.github.victools.jsonschema.module.jakarta.validation.JakartaValidationOption;
import org.jspecify.annotations.Nullable;

/** Bean Validation's constraints as schema keywords. It is a class of its own because that API is optional. */
final class Constraints extends JakartaValidationModule {
    private Constraints() {
        super(
                JakartaValidationOption.NOT_NULLABLE_FIELD_IS_REQUIRED,
                JakartaValidationOption.INCLUDE_PATTERN_EXPRESSIONS);
    }

    static void addTo(SchemaGeneratorConfigBuilder config) {
        config.with(new Constraints());
    }

    /** A constraint matches the whole text, and a schema's pattern any part of it. */
    @Override
    protected @Nullable String resolveStringPattern(MemberScope<?, ?> member) {
        String pattern = super.resolveStringPattern(member);
        return pattern == null ? null : "^(?:" + pattern + ")$";
    }
}
