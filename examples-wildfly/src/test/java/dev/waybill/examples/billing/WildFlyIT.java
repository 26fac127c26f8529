package dev.waybill.examples.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.examples.probe.Duplicate;
import dev.waybill.examples.probe.Notes;
import dev.waybill.examples.probe.Plain;
import dev.waybill.examples.probe.ProbeClient;
import dev.waybill.examples.probe.ProbeServlet;
import dev.waybill.examples.probe.Second;
import dev.waybill.examples.probe.Session;
import dev.waybill.examples.probe.Tolerant;
import dev.waybill.tck.broker.RabbitServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class WildFlyIT {
    private static final String MEMORY = "memory:";

    @AutoClose
    static RabbitServer broker;

    @AutoClose
    static WildFly server;

    @AutoClose
    final Deployments deployments = new Deployments(server);

    @BeforeAll
    static void start() throws IOException {
        broker = RabbitServer.started();
        server = WildFly.with("health.cli");
    }

    @Test
    void handlersAreAtHomeBeforeAndAfterARedeploy() throws Exception {
        for (int round = 0; round < 2; round++) {
            deployments.deploy(Archive.probe("home", MEMORY));

            assertThat(server.get("/home/surroundings"))
                    .isEqualTo("managed=true module=home comp=true loader=true services=1");
            assertThat(server.readiness().body()).contains("\"name\":\"waybill\",\"status\":\"UP\"");
        }
    }

    @Test
    void aFailedCommitSendsNothingAndIsRetried() throws Exception {
        deployments.deploy(Archive.probe("commit", MEMORY));

        server.get("/commit/commit-fails/1");

        assertThat(server.awaitNotes("commit", "committed", 1)).containsExactly("0 attempt=2 rows=1");
        assertThat(server.notes("commit", "rolled-back")).containsExactly("0 attempt=1 rows=1");
        assertThat(server.awaitNotes("commit", "echo", 1)).containsExactly("2");
    }

    @Test
    void aHandlerThatMarksItsTransactionForRollbackIsRetried() throws Exception {
        deployments.deploy(Archive.probe("marked", MEMORY));

        server.get("/marked/rollback-only/1");

        assertThat(server.awaitNotes("marked", "committed", 1)).containsExactly("0 attempt=2 rows=1");
        assertThat(server.notes("marked", "rolled-back")).containsExactly("0 attempt=1 rows=1");
        assertThat(server.notes("marked", "failed")).singleElement().asString().contains("marked for rollback");
    }

    @Test
    void anEjbThatMarksItsTransactionForRollbackIsRetried() throws Exception {
        deployments.deploy(new Archive("ejb.war")
                .libraries("WEB-INF/lib/")
                .classes(Notes.class, ProbeClient.class, ProbeServlet.class, Session.class)
                .config("ejb", MEMORY));

        server.get("/ejb/quick/1");

        assertThat(server.awaitNotes("ejb", "session", 2)).containsExactly("attempt=1", "attempt=2");
    }

    @Test
    void anUndeployUnderLoadFinishesRunningHandlersAndLeavesTheRest() throws Exception {
        Archive probe = deployments.deploy(UnderLoad.probe("undeploy", broker));

        UnderLoad.finishesRunningHandlers(server, "undeploy", () -> server.undeploy(probe));

        server.deploy(probe);
        assertThat(UnderLoad.numbers(server.awaitNotes("undeploy", "committed", UnderLoad.JOBS)))
                .hasSize(UnderLoad.JOBS)
                .doesNotHaveDuplicates();
    }

    @Test
    void tenRedeploysWithTheBrokerUpAndDownLeakNoThreadOrClassLoader() throws Exception {
        Archive probe = Archive.probe("leaks", broker.url(), "waybill.transport.connect-timeout=2s");
        deployments.track(probe);
        for (int round = 0; round < 5; round++) {
            server.deploy(probe);
            server.get("/leaks/surroundings");
            server.get("/leaks/quick/5");
        }
        assertThat(leftovers()).as("what a live deployment has").contains("thread", "class loader");
        broker.kill();
        try {
            AppServer.patiently().until(() -> server.readiness().statusCode() == 503);
            for (int round = 0; round < 5; round++) {
                assertThat(server.tryDeploy(probe).orElseThrow()).contains("could not connect");
            }
            server.undeploy(probe);
        } finally {
            broker.start();
        }

        AppServer.patiently().untilAsserted(() -> assertThat(leftovers()).isEmpty());
    }

    private static List<String> leftovers() {
        server.jcmd("GC.run");
        String threads = server.jcmd("Thread.print");
        List<String> found = new ArrayList<>();
        if (threads.contains("\"waybill-")
                || threads.contains("EE-ManagedThreadFactory")
                || threads.contains("rabbitmq")) {
            found.add("thread");
        }
        if (server.jcmd("VM.classloaders").contains("deployment.leaks.war")) {
            found.add("class loader");
        }
        return found;
    }

    @Test
    void twoWarsThatEachBundleWaybillStayApart() throws Exception {
        Archive left = deployments.deploy(Archive.probe("left", "memory:same-name"));
        deployments.deploy(Archive.probe("right", "memory:same-name"));

        server.get("/left/quick/1");
        server.awaitNotes("left", "committed", 1);
        assertThat(server.get("/left/surroundings")).contains("module=left");
        server.undeploy(left);
        server.get("/right/quick/2");

        assertThat(server.awaitNotes("right", "began", 2)).containsExactly("0", "1");
        assertThat(server.notes("left", "began")).containsExactly("0");
        assertThat(server.get("/right/surroundings")).contains("module=right");
    }

    @Test
    void anEarServesTheHandlersOfAllItsWars() throws Exception {
        Archive shared = new Archive("shared.jar")
                .classes(Notes.class, ProbeClient.class)
                .config("ear", MEMORY);
        Archive ear = deployments.deploy(new Archive("suite.ear")
                .libraries("lib/")
                .nest("lib/", shared)
                .nest("", new Archive("first.war").classes(ProbeServlet.class, Plain.class))
                .nest("", new Archive("second.war").classes(Second.class)));

        assertThat(server.get("/first/surroundings")).isEqualTo("plain");
        server.get("/first/quick/2");

        assertThat(server.awaitNotes("ear", "second", 2)).containsExactly("0", "1");
        server.undeploy(ear);
        AppServer.patiently().untilAsserted(() -> assertThat(leftovers()).doesNotContain("thread"));
    }

    @Test
    void aDuplicateContractFailsDeploymentWithAReadableReport() throws Exception {
        Archive faulty = Archive.probe("faulty", MEMORY).classes(Duplicate.class);

        assertThat(deployments.failureOf(faulty))
                .contains(
                        "Waybill found 1 problem:",
                        "Duplicate.again(): duplicate contract 'probe.job v1 json'",
                        "ProbeHandlers.job(");
    }

    @Test
    void faultToleranceOnAServerWithoutItFailsDeployment() throws Exception {
        Archive tolerant = Scenarios.war("intolerant", MEMORY, Tolerant.class);

        assertThat(deployments.failureOf(tolerant))
                .contains("Tolerant$Calls: has @Asynchronous", "microprofile-fault-tolerance-smallrye");
    }
}
