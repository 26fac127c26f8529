package dev.waybill.internal.codec;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Refuses a bare number as a time, since nothing says whether it counts seconds or milliseconds. */
final class IsoDates extends DelegatingDeserializer {
    static final Set<Class<?>> TYPES =
            Set.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class, LocalDateTime.class, Duration.class);

    private static final long serialVersionUID = 1L;
    private static final int DATE_LENGTH = "2000-01-01".length();

    IsoDates(JsonDeserializer<?> standard) {
        super(standard);
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> standard) {
        return new IsoDates(standard);
    }

    @Override
    public JsonDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property)
            throws JsonMappingException {
        JsonDeserializer<?> strict = super.createContextual(context, property);
        JsonFormat.Value format = findFormatOverrides(context, property, handledType());
        boolean asked =
                format != null && (format.hasPattern() || format.getShape().isNumeric());
        return asked ? strict.getDelegatee() : strict;
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        if (parser.currentToken().isNumeric()
                || (parser.hasToken(JsonToken.VALUE_STRING) && isNumber(parser.getText()))) {
            return context.reportInputMismatch(
                    this,
                    "expected ISO-8601 text for %s, not a number",
                    handledType().getSimpleName());
        }
        String text = parser.hasToken(JsonToken.VALUE_STRING) ? parser.getText() : "";
        if (text.indexOf(' ') != DATE_LENGTH) {
            return _delegatee.deserialize(parser, context);
        }
        // RFC 3339 allows a space for the T, and databases write one.
        try (JsonParser iso = TextNode.valueOf(text.replaceFirst(" ", "T")).traverse()) {
            iso.nextToken();
            return _delegatee.deserialize(iso, context);
        }
    }

    private static boolean isNumber(String text) {
        return text.indexOf(':') < 0 && text.chars().noneMatch(Character::isLetter);
    }
}
