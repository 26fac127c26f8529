package dev.waybill.nats;

import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Feature;
import dev.waybill.spi.TransportFactory;
import dev.waybill.tck.ServerFixture;
import dev.waybill.tck.broker.NatsServer;
import io.nats.client.impl.Headers;
import java.util.Map;
import java.util.Set;

/** A private NATS server for the contract suite, under either transport. */
final class NatsFixture extends ServerFixture<NatsServer> {
    private final TransportFactory factory;

    NatsFixture(TransportFactory factory) {
        super(NatsServer.started());
        this.factory = factory;
    }

    @Override
    public boolean subscribesToRequests() {
        return true;
    }

    @Override
    public Capabilities capabilities() {
        return factory.capabilities();
    }

    @Override
    public Set<Feature> features() {
        return factory.features();
    }

    @Override
    public Map<String, String> config() {
        return Map.of("waybill.transport.url", server.url(), "waybill.transport.type", factory.type());
    }

    @Override
    public int maxBodySize() {
        return 1 << 20;
    }

    @Override
    public void publish(String pattern, Map<String, String> headers, byte[] body) {
        Headers plain = new Headers();
        headers.forEach(plain::put);
        Bare.on(server, connection -> {
            if (capabilities().redelivery()) {
                connection.jetStream().publish(pattern, plain, body);
            } else {
                connection.publish(pattern, plain, body);
            }
            return pattern;
        });
    }

    @Override
    public void deleteQueue(String group, String pattern) {
        Names names = Names.of(group, pattern);
        Bare.on(
                server,
                connection -> ApiErrors.ifFound(
                        "delete", () -> connection.jetStreamManagement().deleteStream(names.events())));
    }
}
