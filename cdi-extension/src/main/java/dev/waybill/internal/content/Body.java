package dev.waybill.internal.content;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.WithHeaders;
import dev.waybill.internal.codec.Codec;
import dev.waybill.spi.Wire;
import org.jspecify.annotations.Nullable;

/** Bytes, with the media type that says how to read them if the sender gave one. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would cost.
public record Body(byte[] bytes, @Nullable String mediaType) {
    public static Body of(byte[] bytes, WithHeaders message) {
        String type = requireNonNullElse(message.header(Wire.CONTENT_TYPE), "").strip();
        if (type.isEmpty()) {
            type = PercentEncoding.decode(requireNonNullElse(message.header(BinaryCloudEvent.DATA_CONTENT_TYPE), ""))
                    .strip();
        }
        return new Body(bytes, type.isEmpty() ? null : type);
    }

    /** The payload of a message that has only one possible contract, as a reply has. */
    public static Object decode(byte[] bytes, WithHeaders message, Codec codec, long maxSize) {
        Body body = of(bytes, message);
        if (codec.isText() || StructuredCloudEvent.isMarked(body)) {
            body = ContentEncoding.decode(body, message, maxSize);
        }
        StructuredCloudEvent event = StructuredCloudEvent.read(body);
        if (event != null && !codec.keepsEnvelope()) {
            body = event.data();
        }
        if (codec.isJson()) {
            JsonExpansion.check(body.bytes(), maxSize);
        }
        return codec.decode(body.bytes(), body.mediaType());
    }
}
