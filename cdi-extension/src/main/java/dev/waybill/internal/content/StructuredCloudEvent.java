package dev.waybill.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.waybill.Headers;
import dev.waybill.InvalidMessageException;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.json.PayloadMapper;
import dev.waybill.internal.json.ReadErrors;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A CloudEvent in structured mode, where one JSON object holds its attributes and its data.
 *
 * @param attributes as {@code ce-*} headers
 */
public record StructuredCloudEvent(Headers attributes, Body data) {
    public static final String MEDIA_TYPE = "application/cloudevents+json";

    private static final String BATCH_MEDIA_TYPE = "application/cloudevents-batch+json";
    private static final String DATA = "data";
    private static final String DATA_BASE64 = "data_base64";
    private static final String DATA_CONTENT_TYPE = "datacontenttype";
    private static final JsonFactory JSON = PayloadMapper.factory();

    public static boolean isMarked(Body body) {
        return startsWith(body, MEDIA_TYPE);
    }

    public static boolean isBatch(Body body) {
        return startsWith(body, BATCH_MEDIA_TYPE);
    }

    /** Null if the content type marks none, or the body is a bare payload all the same, as some frameworks send it. */
    public static @Nullable StructuredCloudEvent read(Body body) {
        if (!isMarked(body)) {
            return null;
        }
        byte[] json = ContentTypes.inUtf8(body.bytes(), body.mediaType());
        try (JsonParser parser = JSON.createParser(json)) {
            return parser.nextToken() == JsonToken.START_OBJECT ? new Reader(json, parser).read() : null;
        } catch (JsonProcessingException e) {
            throw new InvalidMessageException(ReadErrors.explain(e), e);
        } catch (IOException e) {
            throw new InvalidMessageException("The CloudEvent is not text in UTF-8", e);
        }
    }

    /** A null body is an event with no data. */
    static byte[] write(Map<String, String> attributes, String content, byte @Nullable [] body) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(bytes)) {
            json.writeStartObject();
            for (Map.Entry<String, String> attribute : attributes.entrySet()) {
                json.writeStringField(attribute.getKey(), attribute.getValue());
            }
            json.writeStringField(DATA_CONTENT_TYPE, ContentTypes.mediaType(content));
            if (body != null && content.equals(ContentTypes.JSON)) {
                json.writeFieldName(DATA);
                json.writeRawValue(new String(body, UTF_8));
            } else if (body != null && content.equals(ContentTypes.TEXT)) {
                json.writeStringField(DATA, new String(body, UTF_8));
            } else if (body != null) {
                json.writeBinaryField(DATA_BASE64, body);
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new InvalidMessageException("Cannot write the CloudEvent: " + Failures.summary(e), e);
        }
        return bytes.toByteArray();
    }

    private static boolean startsWith(Body body, String mediaType) {
        return body.mediaType() != null && body.mediaType().regionMatches(true, 0, mediaType, 0, mediaType.length());
    }

    /** Cuts the data out as it is written, so that its own contract reads it by the usual rules. */
    private static final class Reader {
        private final byte[] json;
        private final JsonParser parser;
        private final Map<String, String> attributes = new HashMap<>();
        private byte @Nullable [] data;
        private @Nullable String text;
        private byte @Nullable [] binary;
        private long attributeSize;

        Reader(byte[] json, JsonParser parser) {
            this.json = json;
            this.parser = parser;
        }

        @Nullable
        StructuredCloudEvent read() throws IOException {
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                String name = parser.currentName().toLowerCase(Locale.ROOT);
                JsonToken token = parser.nextToken();
                if (token == JsonToken.VALUE_NULL) {
                    continue;
                }
                switch (name) {
                    case DATA -> readData(token);
                    case DATA_BASE64 -> readBinary();
                    default -> readAttribute(name, token);
                }
            }
            ReadErrors.checkEnd(parser);
            Headers all = Headers.of(attributes);
            if (data == null && binary == null && all.header(BinaryCloudEvent.PREFIX + "specversion") == null) {
                return null;
            }
            return new StructuredCloudEvent(all, body(all.header(BinaryCloudEvent.DATA_CONTENT_TYPE)));
        }

        private Body body(@Nullable String mediaType) {
            if (data == null) {
                return new Body(requireNonNullElse(binary, new byte[0]), mediaType);
            }
            String content = mediaType == null ? ContentTypes.JSON : ContentTypes.token(mediaType);
            // The envelope has decoded the text, so a charset no longer applies.
            String bare = mediaType == null ? null : mediaType.split(";", 2)[0];
            return text != null && !content.equals(ContentTypes.JSON)
                    ? new Body(text.getBytes(UTF_8), bare)
                    : new Body(data, requireNonNullElse(bare, ContentTypes.mediaType(ContentTypes.JSON)));
        }

        private void readData(JsonToken token) throws IOException {
            checkNoData();
            long start = parser.currentTokenLocation().getByteOffset();
            if (start < 0) {
                throw new InvalidMessageException(
                        "The CloudEvent is not in UTF-8; name its charset in the content type");
            }
            long end;
            if (token.isNumeric()) {
                end = start + parser.getTextLength();
            } else {
                text = token == JsonToken.VALUE_STRING ? parser.getText() : null;
                end = parser.skipChildren().currentLocation().getByteOffset();
            }
            data = Arrays.copyOfRange(json, (int) start, (int) end);
        }

        private void readBinary() throws IOException {
            checkNoData();
            try {
                binary = Base64.getDecoder().decode(parser.getText());
            } catch (IllegalArgumentException e) {
                throw new InvalidMessageException("The CloudEvent's data_base64 is not Base64 text", e);
            }
        }

        private void checkNoData() {
            if (data != null || binary != null) {
                throw new InvalidMessageException("The CloudEvent has its data twice; send either data or data_base64");
            }
        }

        private void readAttribute(String name, JsonToken token) throws IOException {
            if (!token.isScalarValue()) {
                parser.skipChildren();
                return;
            }
            if (attributes.put(BinaryCloudEvent.PREFIX + name, parser.getText()) != null) {
                throw new InvalidMessageException(
                        "The CloudEvent has two spellings of '" + Text.line(name) + "'; send one, in lower case");
            }
            attributeSize += name.length() + parser.getTextLength();
            if (attributes.size() > ReceivedHeaders.MAX_COUNT || attributeSize > ReceivedHeaders.MAX_BYTES) {
                throw new InvalidMessageException(
                        "The CloudEvent has more than " + ReceivedHeaders.MAX_COUNT + " attributes, or "
                                + ReceivedHeaders.MAX_BYTES + " characters of them; move them into its data");
            }
        }
    }
}
