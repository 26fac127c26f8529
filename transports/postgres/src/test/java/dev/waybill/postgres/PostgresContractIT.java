package dev.waybill.postgres;

import dev.waybill.tck.BrokerContract;
import dev.waybill.tck.BrokerFixture;

class PostgresContractIT extends BrokerContract {
    @Override
    protected BrokerFixture startBroker() {
        return new PostgresFixture();
    }
}
