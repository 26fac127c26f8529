package dev.waybill.console.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waybill.DeadLetter;
import dev.waybill.spi.Text;
import dev.waybill.spi.Wire;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes dead letters, with their credentials masked. */
final class LetterJson {
    static final String MASK = "(masked)";

    private static final int SHOWN = 256 * 1024;
    private static final Pattern SECRET_NAME = Pattern.compile(
            "(?i)auth(?!or(?!i))|cookie|token|secret|passw|passphrase|pwd|credential|signature|session|jwt|(api|access|private|subscription|license).?key");
    private static final Pattern SECRET_VALUE = Pattern.compile(
            "(?i)^\\s*(bearer|basic|digest|negotiate) \\S|eyJ[\\w-]{8}[\\w-]{0,2000}+\\.|://[^/\\s:@]{0,200}+:[^/\\s@]{1,500}+@|(password|secret|token|api.?key)\"?\\s?[=:]|PRIVATE KEY");

    private LetterJson() {}

    /** For a list, so it is short whatever a sender wrote. */
    static ObjectNode summary(DeadLetter letter) {
        return Json.object()
                .put("key", letter.key())
                .put("id", shortened(letter.id()))
                .put("time", letter.time().toString())
                .put("reason", Text.line(letter.reason()))
                .put("exception", letter.exception().orElse(null))
                .put("attempts", letter.attempts())
                .put("error", Text.line(letter.error()));
    }

    /** With as much of the body as a page can show. */
    static ObjectNode detail(DeadLetter letter) {
        ObjectNode json = withHeaders(letter);
        String text = letter.text().orElse(null);
        if (text != null) {
            return json.put("text", text.substring(0, Math.min(text.length(), SHOWN)))
                    .put("cut", text.length() > SHOWN);
        }
        byte[] bytes = letter.bytes();
        return json.put("base64", Arrays.copyOf(bytes, Math.min(bytes.length, SHOWN)))
                .put("cut", bytes.length > SHOWN);
    }

    /** With the exact bytes too. */
    static ObjectNode whole(DeadLetter letter) {
        return withHeaders(letter).put("text", letter.text().orElse(null)).put("base64", letter.bytes());
    }

    private static ObjectNode withHeaders(DeadLetter letter) {
        ObjectNode json = summary(letter)
                .put("id", letter.id())
                .put("stackTrace", letter.stackTrace().orElse(null))
                .put("size", letter.bytes().length);
        ObjectNode headers = json.putObject("headers");
        letter.headers().asMap().forEach((name, value) -> {
            if (!Wire.describesCopy(name)) {
                headers.put(
                        name,
                        SECRET_NAME.matcher(name).find()
                                        || SECRET_VALUE.matcher(value).find()
                                ? MASK
                                : value);
            }
        });
        return json;
    }

    private static @Nullable String shortened(@Nullable String text) {
        return text == null ? null : Text.line(text);
    }
}
