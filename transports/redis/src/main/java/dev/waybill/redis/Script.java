package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;

/** The Lua scripts among this package's resources. Each file says what it takes and returns. */
enum Script {
    DECLARE,
    CAPACITY,
    BACKLOG,
    POLL,
    ACK,
    FENCED,
    PAGE,
    REPLAY,
    RETIRE,
    OWN,
    LISTEN,
    EXISTS,
    REFUSE;

    private final String text = load("prelude") + load(name().toLowerCase(Locale.ROOT));
    private final String digest = sha1(text);

    String text() {
        return text;
    }

    String digest() {
        return digest;
    }

    private static String load(String name) {
        try (InputStream in = requireNonNull(Script.class.getResourceAsStream(name + ".lua"), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String sha1(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
