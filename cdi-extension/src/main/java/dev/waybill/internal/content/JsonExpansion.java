package dev.waybill.internal.content;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.waybill.InvalidMessageException;
import dev.waybill.internal.json.PayloadMapper;
import java.io.IOException;

/**
 * Refuses JSON that would decode to far more memory than its size. Each object, array or string takes 50 bytes or more on
 * the heap, and as little as three in a document.
 */
public final class JsonExpansion {
    private static final long LEAST_LIMIT = 1_000_000;
    private static final int SIZE_FOR_EACH = 10;
    private static final int SHORTEST = 2;

    private JsonExpansion() {}

    /** The limit is a tenth of {@code maxSize}, or a million if that is more. Smaller bodies cannot pass it, and are not read. */
    public static void check(byte[] json, long maxSize) {
        long limit = Math.max(LEAST_LIMIT, maxSize / SIZE_FOR_EACH);
        if (json.length / SHORTEST > limit && hasMoreThan(json, limit)) {
            throw new TooMany(limit);
        }
    }

    private static boolean hasMoreThan(byte[] json, long limit) {
        long count = 0;
        try (JsonParser parser = PayloadMapper.factory().createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null && count <= limit; token = parser.nextToken()) {
                if (token.isStructStart() || token == JsonToken.VALUE_STRING) {
                    count++;
                }
            }
        } catch (IOException malformed) {
            // Decoding stops at the same place, and says why.
        }
        return count > limit;
    }

    /** A document past the limit. */
    public static final class TooMany extends InvalidMessageException {
        private static final long serialVersionUID = 1L;

        TooMany(long limit) {
            super("The JSON has more than " + limit + " objects, arrays and strings");
        }
    }
}
