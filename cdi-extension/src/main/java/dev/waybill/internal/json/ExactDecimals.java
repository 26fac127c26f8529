package dev.waybill.internal.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.deser.std.JsonNodeDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.stream.Stream;

/** Where no type is declared, a fraction is a Double if that loses no digit, and otherwise a BigDecimal. */
final class ExactDecimals extends DelegatingDeserializer {
    private static final long serialVersionUID = 1L;

    ExactDecimals(JsonDeserializer<?> standard) {
        super(standard);
    }

    /** Jackson passes no deserializer of trees to a modifier. */
    static void registerForTrees(SimpleModule module) {
        Stream.of(JsonNode.class, ObjectNode.class, ArrayNode.class)
                .forEach(type ->
                        ReadingRules.add(module, type, new ExactDecimals(JsonNodeDeserializer.getDeserializer(type))));
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> standard) {
        return new ExactDecimals(standard);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.VALUE_STRING && handledType() == Number.class && Numbers.isNumber(parser.getText())) {
            try (JsonParser number = new JsonFactory().createParser(parser.getText())) {
                number.nextToken();
                return deserialize(number, context);
            }
        }
        boolean mayHoldFractions = token == JsonToken.VALUE_NUMBER_FLOAT || !token.isScalarValue();
        return _delegatee.deserialize(mayHoldFractions ? DecimalParser.whereNeeded(parser) : parser, context);
    }
}
