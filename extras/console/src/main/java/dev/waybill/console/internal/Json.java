package dev.waybill.console.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waybill.spi.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Locale;

/** The API's JSON. It uses trees, since a Jackson annotation in a WAR changes how WildFly writes the user's own. */
final class Json {
    private static final int MAX_REQUEST_BYTES = 16 << 20;
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private Json() {}

    static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    static ObjectNode error(Problem problem) {
        return object().put("error", problem.getMessage());
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static byte[] line(JsonNode value) {
        try {
            byte[] json = MAPPER.writeValueAsBytes(value);
            byte[] line = Arrays.copyOf(json, json.length + 1);
            line[json.length] = '\n';
            return line;
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** An empty body reads as an empty object. */
    static ObjectNode read(InputStream body) {
        try {
            byte[] bytes = body.readNBytes(MAX_REQUEST_BYTES + 1);
            if (bytes.length > MAX_REQUEST_BYTES) {
                throw new Problem(413, "A request may have " + (MAX_REQUEST_BYTES >> 20) + " MiB at most.");
            }
            JsonNode value = MAPPER.readTree(bytes);
            if (value instanceof ObjectNode object) {
                return object;
            }
            if (value.isMissingNode()) {
                return object();
            }
            throw new Problem(400, "The request must be a JSON object.");
        } catch (IOException e) {
            String why =
                    e instanceof JsonProcessingException malformed ? malformed.getOriginalMessage() : e.getMessage();
            throw new Problem(400, "The request is no JSON: " + Text.line(why));
        }
    }
}
