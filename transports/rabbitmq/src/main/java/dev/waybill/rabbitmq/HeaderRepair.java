package dev.waybill.rabbitmq;

import java.nio.ByteBuffer;

/**
 * Rewrites what the broker passes on but the client cannot read, which would break the connection at every delivery.
 * Changing a type letter is enough, so no byte is lost: a table or array that nests too deep is laid out like a byte
 * array, and the specification's signed long like RabbitMQ's.
 */
final class HeaderRepair {
    private static final int MAX_DEPTH = 32;

    private static final int FLAGS_OFFSET = 12;
    private static final int CONTENT_TYPE = 1 << 15;
    private static final int CONTENT_ENCODING = 1 << 14;
    private static final int HEADERS = 1 << 13;
    /** Announces a second word of flags. The broker ignores it, and reads none. */
    private static final int MORE_FLAGS = 1;

    private HeaderRepair() {}

    /** Changes the payload of a content header frame in place. The broker has parsed it, so it is well formed. */
    static void apply(byte[] payload) {
        ByteBuffer in = ByteBuffer.wrap(payload).position(FLAGS_OFFSET);
        int flags = in.getShort();
        in.putShort(FLAGS_OFFSET, (short) (flags & ~MORE_FLAGS));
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
            if (type == 'L') {
                in.put(in.position() - 1, (byte) 'l');
            }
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
