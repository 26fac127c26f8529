package dev.waybill.tck;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The tests that every transport passes. Extend this class and supply the broker:
 *
 * <pre>{@code
 * class MyTransportIT extends BrokerContract {
 *     protected BrokerFixture startBroker() {
 *         return new MyFixture();
 *     }
 * }
 * }</pre>
 *
 * <p>Tests drive real CDI applications through the public API, one test at a time. None is ever skipped: where the
 * transport declares a capability false, a test that needs it asserts the refusal instead.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Timeout(value = 5, unit = MINUTES)
public abstract class TransportContract
        implements EventTests,
                PublishTests,
                HeaderTests,
                BodyTests,
                GenericPayloadTests,
                ForeignMessageTests,
                RetryTests,
                RolloutTests,
                DeadLetterTests,
                RepairTests,
                ScopeTests,
                RequestTests,
                RequestTimeoutTests,
                OverloadTests,
                OrderTests,
                TopicTests,
                DelayTests,
                BroadcastTests,
                PauseTests,
                BusTests,
                DrainTests,
                BatchTests,
                AdministrationTests,
                ShutdownTests,
                OutageTests,
                RedeployTests {
    @RegisterExtension
    final StageExtension stages = new StageExtension(this::broker);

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
