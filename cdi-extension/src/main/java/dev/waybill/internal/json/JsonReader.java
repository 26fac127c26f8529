package dev.waybill.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one type. The first pass streams, and takes names as they are. If it meets another spelling or lacks a value that
 * has a default, a second pass looks at each object as a whole. So a clean message pays for neither.
 */
public final class JsonReader {
    private final ObjectMapper mapper;
    private final ObjectReader firstPass;
    private final ObjectReader secondPass;

    /** Ends the first pass. Nobody sees it, so it has no stack trace. */
    static final class NeedsSecondPass extends JsonMappingException {
        private static final long serialVersionUID = 1L;

        NeedsSecondPass() {
            super(null, "needs a second pass");
        }

        @Override
        public synchronized Throwable fillInStackTrace() {
            return this;
        }
    }

    public JsonReader(ObjectMapper mapper, JavaType type) {
        this.mapper = mapper;
        secondPass = mapper.readerFor(type).without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        firstPass = secondPass.withAttribute(NeedsSecondPass.class, true);
    }

    /** False also where an application's deserializer calls the mapper itself, and nobody would start again. */
    static boolean isFirstPass(DeserializationContext context) {
        return context.getAttribute(NeedsSecondPass.class) != null;
    }

    public @Nullable Object read(byte[] document) throws IOException {
        try {
            try {
                return read(firstPass, document);
            } catch (JsonMappingException e) {
                if (ReadErrors.isFinal(e)) {
                    throw e;
                }
                return read(secondPass, document);
            }
        } catch (JsonProcessingException e) {
            throw ReadErrors.invalid(e, mapper.getDeserializationConfig());
        }
    }

    private static @Nullable Object read(ObjectReader reader, byte[] document) throws IOException {
        try (JsonParser parser = reader.createParser(document)) {
            if (parser.nextToken() == null) {
                throw new Refusal("the body is empty; send a JSON value");
            }
            Object value = reader.readValue(parser);
            ReadErrors.checkEnd(parser);
            return value;
        }
    }
}
