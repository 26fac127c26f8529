package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Address;
import dev.waybill.spi.Wire;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** An AMQP URL that may name several hosts, which {@link java.net.URI} cannot parse. */
record BrokerUrl(boolean tls, String username, String password, List<Address> addresses, String virtualHost) {
    /** Throws with a problem that quotes nothing, since any part of a malformed URL may be its password. */
    static BrokerUrl parse(String url) {
        String lower = url.toLowerCase(Locale.ROOT);
        boolean tls = lower.startsWith("amqps://");
        if (!tls && !lower.startsWith("amqp://")) {
            throw new IllegalArgumentException("starts with neither amqp:// nor amqps://");
        }
        String rest = url.substring(url.indexOf("://") + 3);
        int at = rest.lastIndexOf('@');
        String[] login =
                at < 0 ? new String[] {"guest", "guest"} : rest.substring(0, at).split(":", 2);
        String place = rest.substring(at + 1);
        if (place.contains("?") || place.contains("#")) {
            throw new IllegalArgumentException("has parameters, which are keys of the transport here");
        }
        String[] hostsAndPath = place.split("/", 2);
        String path = hostsAndPath.length == 2 ? hostsAndPath[1] : "";
        String virtualHost = path.isEmpty() ? "/" : decode(path);
        if (!Names.fits(virtualHost)) {
            throw new IllegalArgumentException("has a virtual host of more than 255 bytes");
        }
        List<Address> addresses = Arrays.stream(hostsAndPath[0].split(",", -1))
                .map(host -> address(host.strip(), tls ? 5671 : 5672))
                .toList();
        return new BrokerUrl(tls, decode(login[0]), login.length == 2 ? decode(login[1]) : "", addresses, virtualHost);
    }

    BrokerUrl as(String otherUsername, String otherPassword) {
        return new BrokerUrl(tls, otherUsername, otherPassword, addresses, virtualHost);
    }

    private static Address address(String text, int defaultPort) {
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
        return new Address(host.startsWith("[") ? host.substring(1, host.length() - 1) : host, (int) port);
    }

    private static String decode(String text) {
        try {
            // A plus is a space only in forms.
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException quotesTheText) {
            throw new IllegalArgumentException("has a % that starts no escape (a literal one is %25)");
        }
    }

    @Override
    public String toString() {
        return addresses + " " + virtualHost;
    }
}
