package dev.waybill.spi;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A body that replaces that of a dead letter as it is replayed. The copy has no {@link Wire#CONTENT_ENCODING}.
 *
 * @param bytes not copied
 * @param contentType replaces the letter's own, unless it is null
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would cost.
public record EditedBody(byte[] bytes, @Nullable String contentType) {
    /** Whether the copy leaves out the letter's header of this name. */
    public boolean drops(String header) {
        return header.equalsIgnoreCase(Wire.CONTENT_ENCODING)
                || (contentType != null && header.equalsIgnoreCase(Wire.CONTENT_TYPE));
    }

    /** The headers that the copy gains. */
    public Map<String, String> added() {
        return contentType == null ? Map.of() : Map.of(Wire.CONTENT_TYPE, contentType);
    }

    /** The headers of the copy, for a store that keeps them as text. */
    public Map<String, String> headersFrom(Map<String, String> letter) {
        Map<String, String> headers = new HashMap<>(letter);
        headers.keySet().removeIf(name -> drops(name) || Wire.describesCopy(name.toLowerCase(Locale.ROOT)));
        headers.putAll(added());
        return headers;
    }
}
