package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites, on their way from the server, the headers that the client cannot parse. The server passes on any bytes, and
 * other languages' clients send UTF-8. One such header would end the client's reader, and again at each redelivery.
 */
final class HeaderRepair {
    private static final String VERSION = "NATS/1.0";
    private static final byte[] PLAIN_START = (VERSION + "\r\n").getBytes(US_ASCII);
    private static final Pattern STATUS = Pattern.compile("NATS/1\\.0 \\d{3}( [!-~][ -~]*)?");
    private static final Pattern FIELD = Pattern.compile("([!-9;-~]+):(.*)", Pattern.DOTALL);

    private final InputStream server;
    private byte[] buffer = new byte[64 * 1024];
    private int start;
    private int end;
    private ByteBuffer rewritten = ByteBuffer.allocate(0);
    /** How many of the server's bytes go through unchanged before the next line of the protocol. */
    private int passing;

    HeaderRepair(InputStream server) {
        this.server = server;
    }

    /** As {@link InputStream#read(byte[], int, int)}, but the end of the stream is an exception. */
    int read(byte[] target, int offset, int length) throws IOException {
        int count = 0;
        while (count < length && (count == 0 || start < end || rewritten.hasRemaining())) {
            if (rewritten.hasRemaining()) {
                int step = Math.min(length - count, rewritten.remaining());
                rewritten.get(target, offset + count, step);
                count += step;
            } else if (passing > 0) {
                need(1);
                int step = Math.min(length - count, Math.min(passing, end - start));
                System.arraycopy(buffer, start, target, offset + count, step);
                start += step;
                passing -= step;
                count += step;
            } else {
                inspectLine();
            }
        }
        return count;
    }

    /** A message begins {@code MSG subject sid [reply] size}, or {@code HMSG subject sid [reply] header-size size}. */
    private void inspectLine() throws IOException {
        int line = 0;
        int spaces = 0;
        int lastSpace = 0;
        int spaceBefore = 0;
        do {
            need(++line);
            if (buffer[start + line - 1] == ' ') {
                spaces++;
                spaceBefore = lastSpace;
                lastSpace = line;
            }
        } while (buffer[start + line - 1] != '\n');
        byte operation = buffer[start];
        int size = operation == 'M' || operation == 'H' ? number(lastSpace) + 2 : 0;
        passing = line + size;
        if (operation == 'H') {
            int headerSize = number(spaceBefore);
            need(line + headerSize);
            if (!isPlain(start + line, start + line + headerSize)) {
                String lead = new String(buffer, start, spaceBefore, ISO_8859_1);
                boolean hasReply = spaces > 4 && !lead.contains("  ");
                String header = repair(new String(buffer, start + line, headerSize, UTF_8), hasReply);
                start += line + headerSize;
                passing = size - headerSize;
                String sizes = header.length() + " " + (header.length() + passing - 2);
                rewritten = ByteBuffer.wrap((lead + sizes + "\r\n" + header).getBytes(ISO_8859_1));
            }
        }
    }

    private int number(int offset) {
        int value = 0;
        for (int i = start + offset; buffer[i] >= '0'; i++) {
            value = value * 10 + buffer[i] - '0';
        }
        return value;
    }

    private boolean isPlain(int from, int to) {
        int i = from + PLAIN_START.length;
        int last = to - 2;
        if (i > last
                || !Arrays.equals(buffer, from, i, PLAIN_START, 0, PLAIN_START.length)
                || buffer[last] != '\r'
                || buffer[last + 1] != '\n') {
            return false;
        }
        // The closing line break ends both inner loops, and so does a byte beyond ASCII, being negative.
        while (i < last) {
            int name = i;
            while (buffer[i] > ' ' && buffer[i] <= '~' && buffer[i] != ':') {
                i++;
            }
            if (i == name || buffer[i] != ':') {
                return false;
            }
            while (buffer[i] >= ' ') {
                i++;
            }
            if (buffer[i++] != '\r' || buffer[i++] != '\n') {
                return false;
            }
        }
        return i == last;
    }

    /** The server's own statuses have no reply subject. On a stored event, one would hide it from its consumer. */
    private static String repair(String header, boolean hasReply) {
        String[] lines = header.split("\r\n", -1);
        StringBuilder repaired =
                new StringBuilder(!hasReply && STATUS.matcher(lines[0]).matches() ? lines[0] : VERSION);
        for (int i = 1; i < lines.length; i++) {
            Matcher field = FIELD.matcher(lines[i]);
            if (field.matches()) {
                String value =
                        HeaderText.encode(HeaderText.decode(field.group(2).trim()));
                repaired.append("\r\n").append(field.group(1)).append(':').append(value);
            }
        }
        return repaired.append("\r\n\r\n").toString();
    }

    private void need(int bytes) throws IOException {
        while (end - start < bytes) {
            byte[] roomy = bytes > buffer.length ? new byte[2 * bytes] : buffer;
            System.arraycopy(buffer, start, roomy, 0, end - start);
            buffer = roomy;
            end -= start;
            start = 0;
            int count = server.read(buffer, end, buffer.length - end);
            if (count < 0) {
                throw new EOFException("The server closed the connection");
            }
            end += count;
        }
    }
}
