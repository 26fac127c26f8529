package dev.waybill.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.PayloadCodec;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Reads and writes one Java type as one kind of content. */
interface Format {
    byte[] write(Object value) throws Exception;

    @Nullable
    Object read(byte[] bytes, @Nullable String mediaType) throws Exception;

    /** Copies both ways, so that user code cannot change a message that may be retried. */
    Format BINARY = new Format() {
        @Override
        public byte[] write(Object value) {
            return ((byte[]) value).clone();
        }

        @Override
        public Object read(byte[] bytes, @Nullable String mediaType) {
            return bytes.clone();
        }
    };

    Format TEXT = new Format() {
        @Override
        public byte[] write(Object value) {
            return ((String) value).getBytes(UTF_8);
        }

        @Override
        public Object read(byte[] bytes, @Nullable String mediaType) {
            return ContentTypes.text(bytes, mediaType);
        }
    };

    static Format of(PayloadCodec codec, Type type) {
        return new Format() {
            @Override
            public byte[] write(Object value) throws Exception {
                return codec.encode(value, type);
            }

            @Override
            public Object read(byte[] bytes, @Nullable String mediaType) throws Exception {
                return codec.decode(bytes.clone(), type);
            }
        };
    }
}
