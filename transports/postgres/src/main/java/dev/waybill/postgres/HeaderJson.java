package dev.waybill.postgres;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Headers as the JSON object in a row. It is all ASCII, so any database encoding holds it. */
final class HeaderJson {
    private static final ObjectMapper MAPPER =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private HeaderJson() {}

    static String write(Outgoing message) {
        Map<String, String> all = new HashMap<>(message.headers());
        all.put(Wire.ID, message.id());
        if (message.contentType() != null) {
            all.put(Wire.CONTENT_TYPE, message.contentType());
        }
        try {
            return MAPPER.writeValueAsString(all);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What is no JSON object reads as a pattern that nothing handles, which makes a dead letter that says so. */
    static Map<String, String> read(String json) {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        try (JsonParser parser = MAPPER.createParser(json)) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    JsonToken value = parser.nextToken();
                    if (value != JsonToken.VALUE_NULL) {
                        headers.put(
                                name,
                                value.isScalarValue()
                                        ? parser.getText()
                                        : parser.readValueAsTree().toString());
                    }
                }
                return headers;
            }
        } catch (IOException malformed) {
            headers.clear();
        }
        headers.put(Wire.PATTERN, "(headers that are no JSON object)");
        return headers;
    }
}
