package dev.waybill.redis;

import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.RedisInputStream;

/** Reads replies with Jedis's parser, either whole or one array element at a time. */
final class ReplyStream extends RedisInputStream {
    ReplyStream(InputStream in, int bufferBytes) {
        super(in, bufferBytes);
    }

    /** Waits for the next reply, and returns the byte that gives its type without consuming it. */
    byte peekType() {
        byte type = readByte();
        // The byte is still in the buffer. Jedis's own peek is experimental.
        count--;
        return type;
    }

    // The overload that replaces this one is experimental, and only adds the pushes of RESP3, which is not used.
    @SuppressWarnings("deprecation")
    @Nullable
    Object readReply() {
        return Protocol.read(this);
    }

    byte[] readBulkString() {
        return (byte[]) requireNonNull(readReply());
    }

    long readNumber() {
        return Replies.number(readReply());
    }

    /** Reads only the length of an array, which is negative for a nil one. Its elements follow. */
    int readArrayLength() {
        readByte();
        return readIntCrLf();
    }
}
