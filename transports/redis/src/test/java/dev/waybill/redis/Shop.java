package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetters;
import dev.waybill.tck.app.Application;
import java.util.List;

/** A running application, and what its handlers have seen. */
record Shop(Application application, Orders.Seen seen) {
    Orders orders() {
        return application.get(Orders.class);
    }

    void awaitEvent(String text) {
        eventually().untilAsserted(() -> assertThat(seen.events).contains(text));
    }

    /** Waits until the readiness check gives this as a reason. */
    void awaitTrouble(String text) {
        eventually()
                .untilAsserted(() ->
                        assertThat(application.readiness().getData().toString()).contains(text));
    }

    void assertCarriesEventsAndRequests(String text) {
        orders().created(text);
        awaitEvent(text);
        assertThat(orders().get(text)).isEqualTo("found " + text);
    }

    void assertRetriesDeadLettersAndReplays(Runnable sendFlakyAndBroken) {
        DeadLetters dead = application.get(DeadLetters.class);
        sendFlakyAndBroken.run();
        awaitEvent("flaky");
        eventually().until(() -> dead.list(Orders.CREATED, 10).letters().size() == 1);
        seen.mended = true;
        assertThat(dead.replayAll(Orders.CREATED)).isEqualTo(1);
        awaitEvent("broken");
    }

    void assertDoesEverything() {
        assertCarriesEventsAndRequests("plain");
        assertRetriesDeadLettersAndReplays(() -> List.of("flaky", "broken").forEach(orders()::created));
    }
}
