package dev.waybill.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A broker's URL, which unlike {@link URI} may name several hosts: {@code scheme://user:password@host1:1,host2/path}.
 *
 * @param scheme in lower case
 * @param username null if the URL has no credentials; empty if they begin with the colon
 * @param password null if the credentials have no colon
 * @param hosts unresolved, in order
 * @param path without its leading slash; perhaps empty
 */
public record ServerUrl(
        String scheme,
        @Nullable String username,
        @Nullable String password,
        List<InetSocketAddress> hosts,
        String path) {

    private static final Map<String, String> COMMON_KEYS = Map.of(
            "username", "username",
            "password", "password",
            "connection_timeout", "connect-timeout",
            "cacertfile", "tls.trust-store",
            "certfile", "tls.key-store");

    /**
     * Parses a URL and decodes its escapes.
     *
     * @param defaultPorts each scheme that is allowed, with its port
     * @throws IllegalArgumentException with a problem that quotes nothing, since any part may be a password
     */
    public static ServerUrl parse(String url, Map<String, Integer> defaultPorts) {
        return parse(url, defaultPorts, Map.of());
    }

    /**
     * As {@link #parse(String, Map)}, for a broker whose other clients take parameters in the URL.
     *
     * @param keys for each such parameter, in lower case, the transport's key that a refusal names in its place
     */
    public static ServerUrl parse(String url, Map<String, Integer> defaultPorts, Map<String, String> keys) {
        String[] schemeAndRest = url.split("://", 2);
        String scheme = schemeAndRest[0].toLowerCase(Locale.ROOT);
        Integer defaultPort = defaultPorts.get(scheme);
        if (defaultPort == null || schemeAndRest.length < 2) {
            throw new IllegalArgumentException(
                    "starts with neither " + String.join(":// nor ", new TreeSet<>(defaultPorts.keySet())) + "://");
        }
        String rest = withoutRepeatedLogin(schemeAndRest[1], scheme);
        int at = rest.lastIndexOf('@');
        String[] login = at < 0 ? new String[0] : rest.substring(0, at).split(":", 2);
        // Some brokers' own lists repeat the scheme for each host.
        String place = rest.substring(at + 1).replaceAll("(?i),\\s*" + Pattern.quote(scheme) + "://", ",");
        if (place.contains("?") || place.contains("#")) {
            throw new IllegalArgumentException(refusalOfParameters(place, keys));
        }
        if (at >= 0 && rest.substring(0, at).matches(".*@.*,.*|.*,.*://.*")) {
            throw new IllegalArgumentException(
                    "has credentials that differ between its hosts; all share one login, so give it once, before the first");
        }
        String[] hostsAndPath = withoutRepeatedPath(place).split("/", 2);
        return new ServerUrl(
                scheme,
                login.length > 0 ? decode(login[0]) : null,
                login.length > 1 ? decode(login[1]) : null,
                Arrays.stream(hostsAndPath[0].split(",", -1))
                        .map(host -> host(host.strip(), defaultPort))
                        .toList(),
                hostsAndPath.length == 2 ? decode(hostsAndPath[1]) : "");
    }

    /** Lists for other clients give each host the scheme and the credentials again. */
    private static String withoutRepeatedLogin(String rest, String scheme) {
        for (int at = rest.lastIndexOf('@'); at >= 0; at = rest.lastIndexOf('@', at - 1)) {
            String login = rest.substring(0, at + 1);
            Matcher again = Pattern.compile(",\\s*(?i:" + Pattern.quote(scheme) + "://)?" + Pattern.quote(login))
                    .matcher(rest.substring(at + 1));
            if (again.find()) {
                return login + again.replaceAll(",");
            }
        }
        return rest;
    }

    /** Names only parameters that it knows, since an unknown one may be part of a password. */
    private static String refusalOfParameters(String place, Map<String, String> own) {
        Map<String, String> keys = new TreeMap<>(COMMON_KEYS);
        keys.putAll(own);
        String query = place.toLowerCase(Locale.ROOT);
        String moves = keys.entrySet().stream()
                .filter(key -> query.contains("?" + key.getKey() + "=") || query.contains("&" + key.getKey() + "="))
                .map(key -> ", and for " + key.getKey() + " set the transport's key " + key.getValue())
                .collect(Collectors.joining());
        return "has parameters, which Waybill takes as keys of the transport; remove them from the ? or # on" + moves;
    }

    /** Each host may repeat the path too, as in {@code one/sales,two/sales}. */
    private static String withoutRepeatedPath(String place) {
        int slash = place.indexOf('/');
        int comma = place.indexOf(',', slash + 1);
        String path = slash < 0 || comma < 0 ? null : place.substring(slash, comma);
        return path != null && place.endsWith(path) ? place.replace(path + ",", ",") : place;
    }

    private static InetSocketAddress host(String text, int defaultPort) {
        int colon = text.lastIndexOf(':');
        boolean hasPort = colon > text.lastIndexOf(']');
        String host = hasPort ? text.substring(0, colon) : text;
        if (!host.matches("[\\w.-]+|\\[[\\w:.%]+]")) {
            throw new IllegalArgumentException("has a missing or malformed host");
        }
        long port = hasPort ? Wire.number(text.substring(colon + 1)).orElse(0) : defaultPort;
        if (port < 1 || port > 0xFFFF) {
            throw new IllegalArgumentException("has a port that is not a number from 1 to 65535");
        }
        return InetSocketAddress.createUnresolved(
                host.startsWith("[") ? host.substring(1, host.length() - 1) : host, (int) port);
    }

    private static String decode(String text) {
        try {
            // A plus is a space only in forms.
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException quotesTheText) {
            throw new IllegalArgumentException("has a % that starts no escape (a literal one is %25)");
        }
    }

    /** Without the credentials. */
    @Override
    public String toString() {
        return hosts.stream()
                .map(host -> host.getHostString() + ":" + host.getPort())
                .collect(Collectors.joining(",", scheme + "://", path.isEmpty() ? "" : "/" + path));
    }
}
