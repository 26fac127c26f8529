package dev.waybill.tck.memory;

import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Feature;
import dev.waybill.tck.BrokerFixture;
import dev.waybill.tck.TransportContract;
import java.util.Map;
import java.util.Set;

/** Runs the suite's refusals, which no transport with every capability reaches. */
class LossyContractTest extends TransportContract {
    @Override
    protected BrokerFixture startBroker() {
        LossyTransportFactory factory = new LossyTransportFactory();
        return new MemoryFixture() {
            @Override
            public Capabilities capabilities() {
                return factory.capabilities();
            }

            @Override
            public Set<Feature> features() {
                return factory.features();
            }

            @Override
            public boolean replicasCompete() {
                return false;
            }

            @Override
            public Map<String, String> config() {
                return Map.of("waybill.transport.url", LossyTransportFactory.PREFIX + url());
            }
        };
    }
}
