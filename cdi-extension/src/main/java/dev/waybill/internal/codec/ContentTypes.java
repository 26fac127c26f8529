package dev.waybill.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.InvalidMessageException;
import dev.waybill.spi.Text;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Content tokens and the media types that carry them. */
public final class ContentTypes {
    public static final String JSON = "json";
    public static final String TEXT = "text";
    public static final String BINARY = "binary";

    private static final String CUSTOM = "application/x.";
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset\\s*=\\s*\"?([^\";\\s]+)");

    private ContentTypes() {}

    public static String mediaType(String token) {
        return switch (token) {
            case JSON -> "application/json";
            case TEXT -> "text/plain";
            case BINARY -> "application/octet-stream";
            default -> CUSTOM + token;
        };
    }

    public static boolean isText(String token) {
        return token.equals(JSON) || token.equals(TEXT);
    }

    /** The token of a media type. An unknown type is returned as it is, and so matches no contract. */
    public static String token(String mediaType) {
        if (mediaType.equals("application/json")) {
            return JSON;
        }
        int parameters = mediaType.indexOf(';');
        String type = (parameters < 0 ? mediaType : mediaType.substring(0, parameters))
                .strip()
                .toLowerCase(Locale.ROOT);
        if (type.startsWith(CUSTOM) && !type.endsWith("+json")) {
            return type.substring(CUSTOM.length());
        }
        return switch (type) {
            case "application/json", "text/json" -> JSON;
            case "text/plain" -> TEXT;
            case "application/octet-stream" -> BINARY;
            default -> type.endsWith("+json") ? JSON : type;
        };
    }

    /** The same bytes, unless the media type names another charset. */
    public static byte[] inUtf8(byte[] bytes, @Nullable String mediaType) {
        return charset(mediaType).equals(UTF_8) ? bytes : text(bytes, mediaType).getBytes(UTF_8);
    }

    /** Without a byte order mark. */
    public static String text(byte[] bytes, @Nullable String mediaType) {
        Charset charset = charset(mediaType);
        try {
            String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith("\ufeff") ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw new InvalidMessageException(
                    "The body is not text in " + charset + "; name its charset in the content type", e);
        }
    }

    /** The same media type, for a body that is now in UTF-8. */
    public static String withUtf8(String mediaType) {
        return CHARSET.matcher(mediaType).find()
                ? mediaType.substring(0, mediaType.indexOf(';')) + ";charset=utf-8"
                : mediaType;
    }

    private static Charset charset(@Nullable String mediaType) {
        if (mediaType == null || mediaType.indexOf(';') < 0) {
            return UTF_8;
        }
        Matcher charset = CHARSET.matcher(mediaType);
        try {
            return charset.find() ? Charset.forName(charset.group(1)) : UTF_8;
        } catch (IllegalArgumentException e) {
            throw new InvalidMessageException(
                    "The charset '" + Text.line(charset.group(1)) + "' is unknown; send UTF-8", e);
        }
    }
}
