package dev.waybill.rabbitmq;

import dev.waybill.tck.BrokerContract;
import dev.waybill.tck.BrokerFixture;

class RabbitContractIT extends BrokerContract {
    @Override
    protected BrokerFixture startBroker() {
        return new RabbitFixture();
    }
}
