package dev.waybill.asyncapi.internal;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.plan.TransportPlan;
import dev.waybill.spi.ServerUrl;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;

/** Describes a transport by scheme, host and port alone, since any other part of its URL may be a secret. */
final class Servers {
    private static final String JDBC = "jdbc:";
    private static final Map<String, Integer> PORTS = Map.of(
            "amqp", 5672, "amqps", 5671, "nats", 4222, "tls", 4222, "redis", 6379, "rediss", 6379, "postgresql", 5432);

    private Servers() {}

    static ObjectNode describe(TransportPlan transport, Settings settings) {
        String name = transport.name().equals(TransportPlan.DEFAULT) ? null : transport.name();
        Optional<ServerUrl> url =
                settings.own("waybill.transport", name).get("url", Values::text).flatMap(Servers::parse);
        return JsonNodeFactory.instance
                .objectNode()
                .put("host", url.map(Servers::firstHost).orElse("unspecified"))
                .put(
                        "protocol",
                        url.map(ServerUrl::scheme)
                                .filter(scheme -> !scheme.equals("tls"))
                                .orElse(transport.type()))
                .put("description", "Waybill's " + transport.type() + " transport");
    }

    private static Optional<ServerUrl> parse(String url) {
        boolean jdbc = url.regionMatches(true, 0, JDBC, 0, JDBC.length());
        try {
            return Optional.of(
                    ServerUrl.parse(jdbc ? url.substring(JDBC.length()).split("\\?", 2)[0] : url, PORTS));
        } catch (IllegalArgumentException notOurs) {
            return Optional.empty();
        }
    }

    private static String firstHost(ServerUrl url) {
        InetSocketAddress first = url.hosts().get(0);
        String host = first.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + first.getPort();
    }
}
