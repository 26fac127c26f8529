package dev.waybill.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.spi.TransportSettings;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.postgresql.Driver;

/**
 * A JDBC URL, split so that the driver never sees a password in it: the driver logs the URLs that it is given, a malformed
 * one as a warning.
 *
 * @param address the URL with only those parameters that say where the database is
 * @param parameters all others, decoded
 */
record JdbcUrl(String address, Map<String, String> parameters) {
    private static final String HOST = "([\\w.-]*|\\[[\\w:.%]+])(:\\d{1,5})?";
    private static final Pattern PLACE =
            Pattern.compile("jdbc:postgresql:(//" + HOST + "(," + HOST + ")*/|//)?[^/:;&=@]*");
    private static final Pattern STRAY_PASSWORD = Pattern.compile("(?i)[;?]\\w*password=");
    // The driver heeds these only in the URL.
    private static final Set<String> OF_THE_ADDRESS = Set.of("service", "host", "port", "dbname");

    /** The transport's URL. A mistake in it is rejected. */
    static JdbcUrl of(TransportSettings settings) {
        try {
            return parse(settings.url());
        } catch (IllegalArgumentException e) {
            settings.reject(
                    "url",
                    e.getMessage() + "; write it as jdbc:postgresql://host:5432/database?user=name&password=secret");
            return new JdbcUrl("", Map.of());
        }
    }

    /** Throws {@link IllegalArgumentException} with a problem that quotes nothing. */
    static JdbcUrl parse(String url) {
        String[] placeAndQuery = url.split("\\?", 2);
        if (!PLACE.matcher(placeAndQuery[0]).matches()) {
            throw new IllegalArgumentException("is no JDBC URL");
        }
        StringJoiner kept = new StringJoiner("&", "?", "").setEmptyValue("");
        Map<String, String> parameters = new HashMap<>();
        for (String parameter : placeAndQuery.length == 1 ? new String[0] : placeAndQuery[1].split("&", -1)) {
            String[] nameAndValue = parameter.split("=", 2);
            if (STRAY_PASSWORD.matcher(parameter).find()) {
                throw new IllegalArgumentException("has parameters that no & separates");
            }
            if (OF_THE_ADDRESS.contains(nameAndValue[0])) {
                kept.add(parameter);
            } else if (!parameter.isEmpty()) {
                parameters.put(nameAndValue[0], nameAndValue.length == 1 ? "" : decode(nameAndValue[1]));
            }
        }
        String address = placeAndQuery[0] + kept;
        if (Driver.parseURL(address, null) == null) {
            throw new IllegalArgumentException("is no JDBC URL");
        }
        return new JdbcUrl(address, parameters);
    }

    private static String decode(String value) {
        try {
            return URLDecoder.decode(value, UTF_8);
        } catch (IllegalArgumentException quotesTheValue) {
            throw new IllegalArgumentException("has a % that starts no escape (a literal one is %25)");
        }
    }

    @Override
    public String toString() {
        return address;
    }
}
