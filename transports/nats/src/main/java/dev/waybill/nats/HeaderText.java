package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Wire;
import io.nats.client.impl.Headers;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Carries any text in a NATS header, whose values are trimmed, printable ASCII. The form is a MIME encoded word. */
final class HeaderText {
    private static final String OPEN = "=?UTF-8?B?";
    private static final String CLOSE = "?=";

    private HeaderText() {}

    static Headers of(Outgoing message) {
        Headers headers = new Headers().put(Wire.ID, encode(message.id()));
        String contentType = message.contentType();
        if (contentType != null) {
            headers.put(Wire.CONTENT_TYPE, contentType);
        }
        message.headers().forEach((name, value) -> headers.put(name, encode(value)));
        return headers;
    }

    static String encode(String value) {
        boolean plain = !value.startsWith(OPEN) && !value.startsWith(" ") && !value.endsWith(" ");
        for (int i = 0; plain && i < value.length(); i++) {
            plain = value.charAt(i) >= ' ' && value.charAt(i) <= '~';
        }
        return plain ? value : OPEN + Base64.getEncoder().encodeToString(value.getBytes(UTF_8)) + CLOSE;
    }

    static String decode(String value) {
        if (!value.startsWith(OPEN) || !value.startsWith(CLOSE, Math.max(OPEN.length(), value.length() - 2))) {
            return value;
        }
        try {
            return new String(Base64.getDecoder().decode(value.substring(OPEN.length(), value.length() - 2)), UTF_8);
        } catch (IllegalArgumentException onlyLooksEncoded) {
            return value;
        }
    }

    /** The first value of a header, whatever the letter case of its name. */
    static @Nullable String find(@Nullable Headers headers, String name) {
        if (headers == null) {
            return null;
        }
        String exact = headers.getFirst(name);
        if (exact != null) {
            return decode(exact);
        }
        for (Map.Entry<String, List<String>> header : headers.entrySet()) {
            if (header.getKey().equalsIgnoreCase(name)) {
                return decode(header.getValue().get(0));
            }
        }
        return null;
    }

    static dev.waybill.Headers all(@Nullable Headers headers) {
        Map<String, String> values = new HashMap<>();
        if (headers != null) {
            headers.forEach((name, list) -> values.put(name, decode(list.get(0))));
        }
        return dev.waybill.Headers.of(values);
    }

    /** A copy of the headers whose lower-case names are not unwanted. */
    static Headers without(@Nullable Headers headers, Predicate<String> unwanted) {
        Headers copy = new Headers();
        if (headers != null) {
            headers.forEach((name, values) -> {
                if (!unwanted.test(name.toLowerCase(Locale.ROOT))) {
                    copy.put(name, values);
                }
            });
        }
        return copy;
    }
}
