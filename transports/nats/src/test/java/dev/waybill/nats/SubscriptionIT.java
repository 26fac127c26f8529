package dev.waybill.nats;

import static dev.waybill.nats.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Undeliverable;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.NatsServer;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The server refuses a subscription with nothing but an error line, and a deaf queue must not report ready. */
class SubscriptionIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private static String denying(String... subjects) {
        return "authorization { users: [ { user: shop, password: secret, permissions: { subscribe: { deny: [\""
                + String.join("\", \"", subjects) + "\"] } } } ] }";
    }

    private Application start(NatsServer server) {
        return rig.start(rig.shop(server.url().replace("//", "//shop:secret@"))
                .beans(Losses.class)
                .config("waybill.transport.type", "nats-core"));
    }

    @Test
    void everyOneOfSeveralRefusedAtOnceStaysDown() {
        NatsServer server = rig.server(denying(Shop.CREATED, Shop.PAID, Shop.QUOTE));

        for (int i = 0; i < 10; i++) {
            try (Application application = start(server)) {
                assertThat(troubles(application)).hasSize(3).allMatch(why -> why.contains("refused a subscription"));
            }
        }
    }

    @Test
    void oneBeyondTheServersLimitIsDown() {
        Application application = start(rig.server(denying("other"), "max_subscriptions: 3"));

        // The refusal names no subject, so a neighbour may have to subscribe again.
        eventually()
                .untilAsserted(() -> assertThat(troubles(application))
                        .singleElement()
                        .asString()
                        .contains("maximum subscriptions"));
    }

    @Test
    void oneThatAReloadRevokesGoesDown() {
        NatsServer server = rig.server(denying("other"));
        Application application = start(server);
        assertThat(application.isReady()).isTrue();

        server.reconfigure("other", Shop.QUOTE);

        eventually()
                .untilAsserted(() -> assertThat(troubles(application))
                        .singleElement()
                        .asString()
                        .contains(Shop.QUOTE));
    }

    private static List<String> troubles(Application application) {
        return application.readiness().getData().orElseThrow().entrySet().stream()
                .filter(entry -> entry.getKey().startsWith("queue "))
                .map(entry -> entry.getValue().toString())
                .toList();
    }

    @Dependent
    static class Losses {
        void lost(@Observes Undeliverable event) {}
    }
}
