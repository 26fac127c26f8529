package dev.waybill.tck.memory;

import dev.waybill.tck.BrokerFixture;
import dev.waybill.tck.TransportContract;

class MemoryContractTest extends TransportContract {
    @Override
    protected BrokerFixture startBroker() {
        return new MemoryFixture();
    }
}
