package dev.waybill.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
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

    /**
     * Parses a URL and decodes its escapes.
     *
     * @param defaultPorts each scheme that is allowed, with its port
     * @throws IllegalArgumentException with a problem that quotes nothing, since any part may be a password
     */
    public static ServerUrl parse(String url, Map<String, Integer> defaultPorts) {
        String[] schemeAndRest = url.split("://", 2);
        String scheme = schemeAndRest[0].toLowerCase(Locale.ROOT);
        Integer defaultPort = defaultPorts.get(scheme);
        if (defaultPort == null || schemeAndRest.length < 2) {
            throw new IllegalArgumentException(
                    "starts with neither " + String.join(":// nor ", new TreeSet<>(defaultPorts.keySet())) + "://");
        }
        String rest = schemeAndRest[1];
        int at = rest.lastIndexOf('@');
        String[] login = at < 0 ? new String[0] : rest.substring(0, at).split(":", 2);
        // Some brokers' own lists repeat the scheme for each host.
        String place = rest.substring(at + 1).replaceAll("(?i),\\s*" + Pattern.quote(scheme) + "://", ",");
        if (place.contains("?") || place.contains("#")) {
            throw new IllegalArgumentException("has parameters, which are keys of the transport here");
        }
        if (at >= 0 && rest.substring(0, at).matches(".*@.*,.*|.*,.*://.*")) {
            throw new IllegalArgumentException("has credentials after its first host; give them once, at the start");
        }
        String[] hostsAndPath = place.split("/", 2);
        return new ServerUrl(
                scheme,
                login.length > 0 ? decode(login[0]) : null,
                login.length > 1 ? decode(login[1]) : null,
                Arrays.stream(hostsAndPath[0].split(",", -1))
                        .map(host -> host(host.strip(), defaultPort))
                        .toList(),
                hostsAndPath.length == 2 ? decode(hostsAndPath[1]) : "");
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
