package dev.waybill.redis;

import static redis.clients.jedis.Protocol.Command.INFO;
import static redis.clients.jedis.Protocol.Command.PING;

import dev.waybill.TransportUnavailableException;
import java.util.List;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.util.IOUtils;

/**
 * Shows how far one master has written its append-only file. Its connection is opened before the commands in question and
 * is never replaced, since a restarted server also has an empty buffer.
 */
final class AppendOnlyFile {
    private final HostAndPort node;
    private final RedisConnection connection;

    AppendOnlyFile(HostAndPort node, RedisConnection connection) {
        this.node = node;
        this.connection = connection;
    }

    /**
     * The file at one moment.
     *
     * @param generation changes as a rewrite starts or ends, after which sizes cannot be compared with earlier ones
     * @param written the bytes that the operating system has, and that survive a kill
     * @param buffered the bytes that only the server's memory has
     */
    record Position(String generation, long written, long buffered) {
        /** Whether all that had been buffered at the earlier position is written. */
        boolean covers(Position earlier) {
            return buffered == 0 || (isComparableTo(earlier) && written >= earlier.written + earlier.buffered);
        }

        boolean isComparableTo(Position earlier) {
            return generation.equals(earlier.generation);
        }
    }

    /** Throws if the server cannot write the file, or has stopped keeping it. */
    Position position() {
        ServerInfo info = new ServerInfo(exchange(Command.of(INFO, "persistence")));
        if (!info.showsFileProgress()) {
            // The transport then reconnects, and checks the server's settings anew.
            close();
            throw failure("no longer shows an append-only file");
        }
        if (info.text("aof_last_write_status").equals("err")) {
            throw failure("cannot write its append-only file, as happens on a full disk");
        }
        return new Position(
                info.text("aof_rewrites") + "/" + info.text("aof_rewrite_in_progress") + "/"
                        + info.text("aof_base_size"),
                info.number("aof_current_size"),
                info.number("aof_buffer_length"));
    }

    /** Keeps the connection in use, and throws if it has ended. */
    void ping() {
        exchange(Command.of(PING));
    }

    TransportUnavailableException failure(String problem) {
        return new TransportUnavailableException(
                "Redis at " + node + " " + problem + ", so it may or may not keep what it was sent");
    }

    void close() {
        IOUtils.closeQuietly(connection.socket());
    }

    private synchronized Command exchange(Command command) {
        try {
            connection.exchange(List.of(command));
            return command;
        } catch (RuntimeException | Error e) {
            // A late reply would pass for a newer position than it is.
            close();
            throw e;
        }
    }
}
