package dev.waybill.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.ObjectCodec;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.deser.std.JsonNodeDeserializer;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TreeTraversingParser;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Replays an object that was read ahead. Objects inside it are handed out as they are, so each value is parsed once. */
final class TreeParser extends TreeTraversingParser {
    private TreeParser(JsonNode tree, ObjectCodec codec) {
        super(tree, codec);
    }

    /** Whether the parser is at the start of an object, or inside one, as it is after a subtype's name. */
    static boolean isAtObject(JsonParser parser) {
        JsonToken token = parser.currentToken();
        return token == JsonToken.START_OBJECT || token == JsonToken.FIELD_NAME || token == JsonToken.END_OBJECT;
    }

    /** Reads the rest of the current object. */
    static Map<String, JsonNode> readFields(JsonParser parser, DeserializationContext context) throws IOException {
        Map<String, JsonNode> fields = new LinkedHashMap<>();
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            parser.nextToken();
        }
        for (; parser.hasToken(JsonToken.FIELD_NAME); parser.nextToken()) {
            fields.put(parser.currentName(), readValue(parser, context));
        }
        return fields;
    }

    /** A parser at the start of an object with these fields. */
    static TreeParser over(Map<String, JsonNode> fields, JsonParser original) throws IOException {
        TreeParser parser = new TreeParser(new ObjectNode(JsonNodeFactory.instance, fields), original.getCodec());
        parser.nextToken();
        return parser;
    }

    private static JsonNode readValue(JsonParser parser, DeserializationContext context) throws IOException {
        if (parser instanceof TreeParser tree) {
            JsonNode value = tree.currentNode();
            parser.nextToken();
            parser.skipChildren();
            return value;
        }
        parser.nextToken();
        return JsonNodeDeserializer.getDeserializer(JsonNode.class).deserialize(DecimalParser.always(parser), context);
    }
}
