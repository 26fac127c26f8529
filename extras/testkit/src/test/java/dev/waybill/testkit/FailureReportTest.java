package dev.waybill.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import org.jboss.weld.junit5.auto.AddBeanClasses;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.opentest4j.AssertionFailedError;

class FailureReportTest {
    @MessageClient
    interface Events {
        @EventPattern("issued")
        void issued();
    }

    @ApplicationScoped
    static class Invoicing {
        @PersistenceContext
        EntityManager entities;

        @EventPattern("order")
        void order(long id, Events events) {
            entities.find(Object.class, id);
            events.issued();
        }
    }

    /** A user's test that fails. The build does not run a nested class by itself. */
    @WaybillTest
    @AddBeanClasses(Invoicing.class)
    static class WithoutADatabase {
        @Test
        void anOrderIsInvoiced(TestBroker broker) {
            broker.send("order", 1L);
            broker.awaitQuiet();

            assertEquals(1, broker.published("issued").size());
        }
    }

    @Test
    void aFailingTestShowsWhatItsHandlerThrew() {
        SummaryGeneratingListener results = new SummaryGeneratingListener();

        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectClass(WithoutADatabase.class))
                                .build(),
                        results);

        assertThat(results.getSummary().getFailures()).singleElement().satisfies(failed -> {
            AssertionFailedError failure = (AssertionFailedError) failed.getException();
            assertThat(failure)
                    .hasMessageStartingWith("expected: <1> but was: <0>\nThe handler of 'order' threw")
                    .hasMessageContaining("give it one @Produces EntityManagerFactory");
            assertThat(failure.getActual().getValue()).isEqualTo(0);
            assertThat(failure.getSuppressed()).singleElement().isInstanceOf(IllegalStateException.class);
        });
    }
}
