package dev.waybill.nats;

import dev.waybill.tck.BrokerContract;
import dev.waybill.tck.BrokerFixture;

class JetStreamContractIT extends BrokerContract {
    @Override
    protected BrokerFixture startBroker() {
        return new NatsFixture(new JetStreamTransportFactory());
    }
}
