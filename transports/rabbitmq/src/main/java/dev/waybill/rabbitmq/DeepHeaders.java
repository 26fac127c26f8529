package dev.waybill.rabbitmq;

import java.nio.ByteBuffer;

/**
 * Disarms header tables that nest deeper than the client reads, which would break the connection at every delivery. A
 * table or array is laid out like a byte array, so changing its type letter is enough, and no byte is lost.
 */
final class DeepHeaders {
    private static final int MAX_DEPTH = 32;
    /** Each level takes a type letter and a length. */
    private static final int SMALLEST_TOO_DEEP = 5 * MAX_DEPTH;

    private static final int FLAGS_OFFSET = 12;
    private static final int CONTENT_TYPE = 1 << 15;
    private static final int CONTENT_ENCODING = 1 << 14;
    private static final int HEADERS = 1 << 13;

    private DeepHeaders() {}

    /** Changes the payload of a content header frame in place. The broker has parsed it, so it is well formed. */
    static void flatten(byte[] payload) {
        if (payload.length < SMALLEST_TOO_DEEP) {
            return;
        }
        ByteBuffer in = ByteBuffer.wrap(payload).position(FLAGS_OFFSET);
        int flags = in.getShort();
        if ((flags & CONTENT_TYPE) != 0) {
            skipShortText(in);
        }
        if ((flags & CONTENT_ENCODING) != 0) {
            skipShortText(in);
        }
        if ((flags & HEADERS) != 0) {
            walk(in, true, 1);
        }
    }

    private static void walk(ByteBuffer in, boolean named, int depth) {
        int length = in.getInt();
        int end = in.position() + length;
        while (in.position() < end) {
            if (named) {
                skipShortText(in);
            }
            byte type = in.get();
            if (type != 'F' && type != 'A') {
                skip(in, width(type, in));
            } else if (depth <= MAX_DEPTH) {
                walk(in, type == 'F', depth + 1);
            } else {
                in.put(in.position() - 1, (byte) 'x');
                skip(in, in.getInt());
            }
        }
    }

    private static int width(byte type, ByteBuffer in) {
        return switch (type) {
            case 'S', 'x' -> in.getInt();
            case 'l', 'L', 'd', 'T' -> 8;
            case 'D' -> 5;
            case 'I', 'i', 'f' -> 4;
            case 's', 'u' -> 2;
            case 'b', 'B', 't' -> 1;
            default -> 0;
        };
    }

    private static void skipShortText(ByteBuffer in) {
        skip(in, Byte.toUnsignedInt(in.get()));
    }

    private static void skip(ByteBuffer in, int bytes) {
        in.position(in.position() + bytes);
    }
}
