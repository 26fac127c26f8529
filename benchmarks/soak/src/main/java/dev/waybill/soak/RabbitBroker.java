package dev.waybill.soak;

import dev.waybill.tck.broker.RabbitServer;
import java.util.List;

/** RabbitMQ on one node. */
final class RabbitBroker extends Broker {
    private final RabbitServer server;

    RabbitBroker(RabbitServer server) {
        super(List.of(server));
        this.server = server;
    }

    @Override
    void secureDeclarations() {
        server.syncDeclarations();
    }
}
