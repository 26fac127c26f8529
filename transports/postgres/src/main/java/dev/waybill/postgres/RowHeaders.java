package dev.waybill.postgres;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The headers in a row, which are a JSON object. It is written in ASCII, so any database encoding holds it.
 *
 * @param kept the first of them, by names that match in any letter case
 * @param count of all
 * @param characters of all names and values
 */
record RowHeaders(Map<String, String> kept, int count, long characters) {
    // More than the core accepts. Each takes far more memory than JSON, and a row may have a hundred thousand.
    private static final int MAX_KEPT = 512;
    // The table bounds the whole text. Names come from the wire, so the parser does not cache them.
    private static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build());

    static String write(Outgoing message) {
        Map<String, String> all = new HashMap<>(message.headers());
        all.put(Wire.ID, message.id());
        if (message.contentType() != null) {
            all.put(Wire.CONTENT_TYPE, message.contentType());
        }
        return json(all);
    }

    static String json(Map<String, String> headers) {
        try {
            return MAPPER.writeValueAsString(headers);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Text that is not a JSON object is read as an unhandled pattern, so that the row becomes a dead letter with that
     * explanation.
     */
    static RowHeaders read(String json) {
        Map<String, String> kept = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        try (JsonParser parser = MAPPER.createParser(json)) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                int count = 0;
                long characters = 0;
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    JsonToken token = parser.nextToken();
                    if (token != JsonToken.VALUE_NULL) {
                        String value = token.isScalarValue()
                                ? parser.getText()
                                : parser.readValueAsTree().toString();
                        characters += name.length() + value.length();
                        if (++count <= MAX_KEPT) {
                            kept.put(name, value);
                        }
                    }
                }
                return new RowHeaders(kept, count, characters);
            }
        } catch (IOException malformed) {
            kept.clear();
        }
        kept.put(Wire.PATTERN, "(headers that are no JSON object)");
        return new RowHeaders(kept, 1, json.length());
    }
}
