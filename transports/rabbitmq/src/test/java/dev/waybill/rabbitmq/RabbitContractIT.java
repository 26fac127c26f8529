package dev.waybill.rabbitmq;

import dev.waybill.tck.BrokerFixture;
import dev.waybill.tck.TransportContract;

class RabbitContractIT extends TransportContract {
    @Override
    protected BrokerFixture startBroker() {
        return new RabbitFixture();
    }
}
