package dev.waybill.examples.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.examples.probe.Accounts;
import dev.waybill.examples.probe.Early;
import dev.waybill.examples.probe.Notes;
import dev.waybill.examples.probe.Plain;
import dev.waybill.examples.probe.ProbeClient;
import dev.waybill.examples.probe.ProbeServlet;
import dev.waybill.examples.probe.Session;
import dev.waybill.examples.probe.Tenants;
import dev.waybill.examples.probe.Tolerant;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("extended")
class PayaraIT {
    private static final String TOKEN = "0123456789abcdef0123456789abcdef";

    @AutoClose
    static Payara server;

    @BeforeAll
    static void start() throws IOException {
        server = new Payara(
                new Archive("smoke.war")
                        .libraries("WEB-INF/lib/")
                        .classes(
                                Notes.class,
                                ProbeClient.class,
                                ProbeServlet.class,
                                Plain.class,
                                Session.class,
                                Accounts.class)
                        .config("smoke", "memory:", "waybill.console.token=" + TOKEN),
                new Archive("bare.war").classes(Accounts.class),
                Scenarios.war("guest", "memory:", Early.class, Tolerant.class, Tenants.class));
        server.start();
    }

    @Test
    void eventsRequestsAndHealthWork() throws Exception {
        assertThat(server.get("/smoke/surroundings")).isEqualTo("plain");
        server.get("/smoke/quick/2");
        assertThat(server.awaitNotes("smoke", "session", 4))
                .containsExactlyInAnyOrder("attempt=1", "attempt=1", "attempt=2", "attempt=2");
        assertThat(server.get("/health/ready")).contains("waybill");
    }

    @Test
    void restAnswersAreAsWithoutWaybill() throws Exception {
        assertThat(server.post("/smoke/accounts", RestJsonIT.VALID))
                .isEqualTo(server.post("/bare/accounts", RestJsonIT.VALID))
                .startsWith("200")
                .doesNotContain("secret-hash");
    }

    @Test
    void theConsoleIsServedAndTakesNoPathOfTheApplication() throws Exception {
        assertThat(server.get("/smoke/waybill")).contains("./waybill/page/main.js");
        assertThat(AppServer.get(server.port(), "/smoke/waybill/api/queues").statusCode())
                .isEqualTo(401);
        assertThat(AppServer.get(server.port(), "/smoke/accounts/api/queues").statusCode())
                .isEqualTo(404);
    }

    @Test
    void aMessageThatWaitsAtTheStartFindsItsResourcesInjected() {
        assertThat(server.awaitNotes("guest", "early", 1)).containsExactly("attempt=1 injected=true");
    }

    @Test
    void faultToleranceAppliesToClients() throws Exception {
        Scenarios.assertTolerant(server, "guest");
    }

    @Test
    void headersReachManagedExecutors() throws Exception {
        Scenarios.assertPropagated(server, "guest");
    }
}
