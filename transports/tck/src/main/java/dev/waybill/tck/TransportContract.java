package dev.waybill.tck;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** The tests that every transport passes. Extend this class and supply the broker. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class TransportContract {
    private @Nullable BrokerFixture broker;

    /** Starts the broker for the whole run. The suite closes it. */
    protected abstract BrokerFixture startBroker() throws Exception;

    /** The running broker, for tests that a subclass adds. */
    protected final BrokerFixture broker() {
        return requireNonNull(broker, "The broker has not started");
    }

    @BeforeAll
    final void openBroker() throws Exception {
        broker = startBroker();
    }

    @AfterAll
    final void closeBroker() {
        if (broker != null) {
            broker.close();
        }
    }
}
