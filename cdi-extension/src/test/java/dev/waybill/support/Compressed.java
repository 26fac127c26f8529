package dev.waybill.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Bodies as senders compress them. */
public final class Compressed {
    private Compressed() {}

    public static byte[] by(String compression, String text) {
        return by(compression, text.getBytes(UTF_8));
    }

    public static byte[] by(String compression, byte[] plain) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = open(compression, bytes)) {
            out.write(plain);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static OutputStream open(String compression, OutputStream target) throws IOException {
        if (compression.equals("zip")) {
            ZipOutputStream archive = new ZipOutputStream(target);
            archive.putNextEntry(new ZipEntry("amqp"));
            return archive;
        }
        return compression.equals("gzip") ? new GZIPOutputStream(target) : new DeflaterOutputStream(target);
    }
}
