package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Wire;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The form of a Pub/Sub message: the marker line, a line for each header, an empty line, and the body. */
final class Frame {
    /** Redis drops a subscriber whose output takes 32 MiB, and its allocator rounds a frame up by as much as 4. */
    static final int MAX_BYTES = 24 << 20;

    private static final String MARKER = "WAYBILL/1\n";
    private static final byte[] MARKER_BYTES = MARKER.getBytes(UTF_8);
    // More than the core accepts. A channel has no dead letters, so further headers need not be kept.
    private static final int MAX_KEPT_BYTES = 96 * 1024;

    private Frame() {}

    static byte[] encode(Outgoing message, Map<String, String> routing) {
        StringBuilder head = new StringBuilder(256).append(MARKER);
        line(head, Wire.ID, message.id());
        String contentType = message.contentType();
        if (contentType != null) {
            line(head, Wire.CONTENT_TYPE, contentType);
        }
        message.headers().forEach((name, value) -> line(head, name, value));
        routing.forEach((name, value) -> line(head, name, value));
        byte[] block = head.append('\n').toString().getBytes(UTF_8);
        byte[] frame = Arrays.copyOf(block, block.length + message.body().length);
        System.arraycopy(message.body(), 0, frame, block.length, message.body().length);
        return frame;
    }

    /** A message that does not start with a complete header block is a bare payload. */
    static RedisMessage decode(byte[] frame) {
        int at = MARKER_BYTES.length;
        if (frame.length > at && Arrays.equals(frame, 0, at, MARKER_BYTES, 0, at)) {
            List<byte[]> parts = new ArrayList<>();
            int count = 0;
            long keptBytes = 0;
            long skippedBytes = 0;
            for (int end = find(frame, '\n', at, frame.length); end >= 0; end = find(frame, '\n', at, frame.length)) {
                if (end == at) {
                    return new RedisMessage(
                            parts, Arrays.copyOfRange(frame, end + 1, frame.length), count, keptBytes + skippedBytes);
                }
                int colon = find(frame, ':', at, end);
                if (colon < 0) {
                    break;
                }
                count++;
                // An escape takes three bytes for one.
                if (count <= RedisMessage.MAX_KEPT_HEADERS && keptBytes + (end - at) / 3 <= MAX_KEPT_BYTES) {
                    byte[] value = unescape(Arrays.copyOfRange(frame, colon + 1, end));
                    parts.add(Arrays.copyOfRange(frame, at, colon));
                    parts.add(value);
                    keptBytes += colon - at + value.length;
                } else {
                    skippedBytes += end - at - 1;
                }
                at = end + 1;
            }
        }
        return RedisMessage.bare(frame);
    }

    private static void line(StringBuilder head, String name, String value) {
        head.append(name)
                .append(':')
                .append(value.replace("%", "%25").replace("\n", "%0A"))
                .append('\n');
    }

    private static byte[] unescape(byte[] value) {
        return find(value, '%', 0, value.length) < 0
                ? value
                : Replies.text(value).replace("%0A", "\n").replace("%25", "%").getBytes(UTF_8);
    }

    private static int find(byte[] bytes, char wanted, int from, int to) {
        for (int i = from; i < to; i++) {
            if (bytes[i] == wanted) {
                return i;
            }
        }
        return -1;
    }
}
