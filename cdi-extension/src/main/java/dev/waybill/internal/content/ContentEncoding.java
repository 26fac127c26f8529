package dev.waybill.internal.content;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.InvalidMessageException;
import dev.waybill.WithHeaders;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Text;
import dev.waybill.spi.Wire;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;

/**
 * Undoes a message's {@code content-encoding}. HTTP means a compression by it, many AMQP clients a charset, and Spring
 * both, as in {@code gzip, UTF-8} or {@code gzip:UTF-8}.
 */
public final class ContentEncoding {
    private static final Set<String> COMPRESSIONS = Set.of("gzip", "x-gzip", "deflate", "zip");
    // UTF-8 reads ASCII too.
    private static final Set<String> UNCHANGED =
            Set.of("", "identity", "binary", "7bit", "8bit", "utf-8", "utf8", "ascii", "us-ascii");
    private static final Pattern SEPARATOR = Pattern.compile("[,:]");

    /** The body is within the limit only while it is compressed. */
    public static final class TooLarge extends InvalidMessageException {
        private static final long serialVersionUID = 1L;

        TooLarge(long limit) {
            super("The body expands to more than the limit of " + limit + " bytes");
        }
    }

    private ContentEncoding() {}

    /** Whether this value of the header leaves the body as it is. */
    public static boolean changesNothing(String encoding) {
        // Some senders put the media type here.
        return UNCHANGED.contains(encoding.strip().toLowerCase(Locale.ROOT)) || encoding.indexOf('/') > 0;
    }

    public static Body decode(Body body, WithHeaders message, long maxSize) {
        String encoding = message.header(Wire.CONTENT_ENCODING);
        if (encoding == null || changesNothing(encoding)) {
            return body;
        }
        String compression = null;
        String mediaType = body.mediaType();
        for (String part : SEPARATOR.split(encoding, -1)) {
            String name = part.strip().toLowerCase(Locale.ROOT);
            if (compression == null && COMPRESSIONS.contains(name)) {
                compression = name;
            } else if (!changesNothing(name)) {
                // The first charset counts, which is that of the content type if it names one.
                mediaType = requireNonNullElse(mediaType, "") + ";charset=" + charset(name, encoding);
            }
        }
        return new Body(compression == null ? body.bytes() : expand(body.bytes(), compression, maxSize), mediaType);
    }

    private static String charset(String name, String encoding) {
        try {
            return Charset.forName(name).name();
        } catch (IllegalArgumentException e) {
            throw new InvalidMessageException(
                    "The content-encoding '" + Text.line(encoding)
                            + "' is unknown; send one of gzip, deflate and zip, or a charset, or none",
                    e);
        }
    }

    private static byte[] expand(byte[] bytes, String compression, long maxSize) {
        try (InputStream expanded = open(new ByteArrayInputStream(bytes), compression)) {
            byte[] all = expanded.readNBytes((int) Math.min(maxSize, Integer.MAX_VALUE));
            if (expanded.read() >= 0) {
                throw new TooLarge(maxSize);
            }
            if (expanded instanceof ZipInputStream archive && archive.getNextEntry() != null) {
                throw new ZipException("it holds several files");
            }
            return all;
        } catch (IOException | IllegalArgumentException e) {
            throw new InvalidMessageException(
                    "The content-encoding is " + compression + ", but the body is not, or is damaged ("
                            + Failures.summary(e) + "); compress it, or leave the encoding out",
                    e);
        }
    }

    private static InputStream open(InputStream compressed, String compression) throws IOException {
        if (!compression.equals("zip")) {
            return compression.equals("deflate")
                    ? new InflaterInputStream(compressed)
                    : new GZIPInputStream(compressed);
        }
        ZipInputStream archive = new ZipInputStream(compressed);
        if (archive.getNextEntry() == null) {
            archive.close();
            throw new ZipException("it holds no file");
        }
        return archive;
    }
}
