package dev.waybill.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;

/** The header values of the CloudEvents binding for NATS. Unlike a URL's, they leave all printable ASCII but three alone. */
final class PercentEncoding {
    private static final HexFormat HEX = HexFormat.of().withUpperCase().withPrefix("%");
    private static final Pattern UNSAFE = Pattern.compile("[^!-~]+|[\"%]");
    private static final Pattern ESCAPED = Pattern.compile("\\\\(.)");

    private PercentEncoding() {}

    static String encode(String value) {
        return UNSAFE.matcher(value)
                .replaceAll(unsafe -> HEX.formatHex(unsafe.group().getBytes(UTF_8)));
    }

    /** Not every sender encodes, so a value that cannot have been encoded is taken as it is. */
    static String decode(String value) {
        String bare = value.length() > 1 && value.startsWith("\"") && value.endsWith("\"")
                ? ESCAPED.matcher(value.substring(1, value.length() - 1)).replaceAll("$1")
                : value;
        try {
            String decoded = URLDecoder.decode(bare.replace("+", "%2B"), UTF_8);
            return decoded.indexOf('\ufffd') < 0
                            || bare.toUpperCase(Locale.ROOT).contains("%EF%BF%BD")
                    ? decoded
                    : bare;
        } catch (IllegalArgumentException noEscape) {
            return bare;
        }
    }
}
