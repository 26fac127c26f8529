package dev.waybill.rabbitmq;

import dev.waybill.TransportUnavailableException;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * Keeps bodies in a temporary file, which exists only while one is unread. The broker still has the messages, so the
 * file need not survive a crash. It avoids {@code FileChannel}, which an interrupt of any reader would close.
 */
final class Spool {
    private @Nullable RandomAccessFile file;
    /** Set where an open file cannot be deleted. */
    private @Nullable File undeleted;

    private int unread;

    synchronized Entry write(byte[] body) throws IOException {
        unread++;
        try {
            RandomAccessFile open = file == null ? create() : file;
            file = open;
            long position = open.length();
            open.seek(position);
            open.write(body);
            return new Entry(open, position, body.length);
        } catch (IOException e) {
            release();
            throw e;
        }
    }

    /** Only its owner can read the file. It is deleted while open, so a crash leaves nothing behind. */
    private RandomAccessFile create() throws IOException {
        File name = Files.createTempFile("waybill-", ".spool").toFile();
        try {
            return new RandomAccessFile(name, "rw");
        } finally {
            undeleted = name.delete() ? null : name;
        }
    }

    private void release() {
        if (--unread > 0) {
            return;
        }
        RandomAccessFile ended = file;
        file = null;
        try {
            if (ended != null) {
                ended.close();
            }
            if (undeleted != null) {
                Files.deleteIfExists(undeleted.toPath());
            }
        } catch (IOException ignored) {
            // Nothing in it is needed any more.
        }
    }

    /** One body, which stays in memory once it has been read. */
    final class Entry {
        private final long position;
        private final int length;
        private @Nullable RandomAccessFile source;
        private byte @Nullable [] body;

        private Entry(RandomAccessFile source, long position, int length) {
            this.source = source;
            this.position = position;
            this.length = length;
        }

        byte[] read() {
            synchronized (Spool.this) {
                if (body == null) {
                    body = load();
                }
                return body;
            }
        }

        void discard() {
            synchronized (Spool.this) {
                if (source != null) {
                    source = null;
                    release();
                }
            }
        }

        private byte[] load() {
            if (source == null) {
                throw new TransportUnavailableException("The message has gone back to RabbitMQ");
            }
            try {
                byte[] bytes = new byte[length];
                source.seek(position);
                source.readFully(bytes);
                return bytes;
            } catch (IOException e) {
                throw AmqpErrors.unavailable("Cannot read a message back from its temporary file", e);
            } finally {
                discard();
            }
        }
    }
}
