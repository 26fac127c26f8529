package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.Address;
import dev.waybill.spi.ServerUrl;
import java.util.List;
import java.util.Map;

/** What a URL means to AMQP. */
record BrokerUrl(boolean tls, String username, String password, List<Address> addresses, String virtualHost) {
    static final String FIX = "; write it as amqp://user:password@host1:5672,host2/vhost";

    /** Throws with a problem that quotes nothing, since any part of a malformed URL may be its password. */
    static BrokerUrl parse(String url) {
        ServerUrl parsed =
                ServerUrl.parse(url, Map.of("amqp", 5672, "amqps", 5671), Map.of("heartbeat", "heartbeat-seconds"));
        String virtualHost = parsed.path().isEmpty() ? "/" : parsed.path();
        if (!Names.fits(virtualHost)) {
            throw new IllegalArgumentException("has a virtual host of more than 255 bytes");
        }
        return new BrokerUrl(
                parsed.scheme().equals("amqps"),
                requireNonNullElse(parsed.username(), "guest"),
                requireNonNullElse(parsed.password(), parsed.username() == null ? "guest" : ""),
                parsed.hosts().stream()
                        .map(host -> new Address(host.getHostString(), host.getPort()))
                        .toList(),
                virtualHost);
    }

    @Override
    public String toString() {
        return addresses + " " + virtualHost;
    }
}
