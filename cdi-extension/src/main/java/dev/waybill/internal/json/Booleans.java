package dev.waybill.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Also reads the text {@code "true"} or {@code "false"}, and 1 or 0 where the property's format writes those. */
final class Booleans extends DelegatingDeserializer {
    private static final long serialVersionUID = 1L;

    private final boolean numeric;

    Booleans(JsonDeserializer<?> standard, boolean numeric) {
        super(standard);
        this.numeric = numeric;
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> standard) {
        return new Booleans(standard, numeric);
    }

    @Override
    public JsonDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
        return new Booleans(
                _delegatee,
                findFormatOverrides(context, property, handledType()).getShape().isNumeric());
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        if (parser.currentToken().isBoolean()) {
            return parser.hasToken(JsonToken.VALUE_TRUE);
        }
        if (parser.hasToken(JsonToken.VALUE_STRING) || (numeric && parser.hasToken(JsonToken.VALUE_NUMBER_INT))) {
            String text = parser.getText();
            if (text.equalsIgnoreCase("true") || (numeric && text.equals("1"))) {
                return true;
            }
            if (text.equalsIgnoreCase("false") || (numeric && text.equals("0"))) {
                return false;
            }
        }
        return _delegatee.deserialize(parser, context);
    }

    @Override
    public @Nullable Object getAbsentValue(DeserializationContext context) throws JsonMappingException {
        return MissingValues.absent(_delegatee, context);
    }
}
