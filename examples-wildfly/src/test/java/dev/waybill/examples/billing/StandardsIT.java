package dev.waybill.examples.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.examples.probe.Described;
import dev.waybill.examples.probe.Early;
import dev.waybill.examples.probe.Held;
import dev.waybill.examples.probe.InWar;
import dev.waybill.examples.probe.Logged;
import dev.waybill.examples.probe.Phases;
import dev.waybill.examples.probe.ProbeClient;
import dev.waybill.examples.probe.ProbeServlet;
import dev.waybill.examples.probe.Refused;
import dev.waybill.examples.probe.Scenario;
import dev.waybill.examples.probe.Stamped;
import dev.waybill.examples.probe.Tenants;
import dev.waybill.examples.probe.Tolerant;
import dev.waybill.tck.broker.PostgresServer;
import dev.waybill.tck.broker.RabbitServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Standard annotations, transaction phases and server operations, on WildFly. */
class StandardsIT {
    private static final String MEMORY = "memory:";

    @AutoClose
    static WildFly server;

    @AutoClose
    static RabbitServer broker;

    @AutoClose
    static PostgresServer database;

    @AutoClose
    final Deployments deployments = new Deployments(server);

    @BeforeAll
    static void start() throws IOException {
        broker = RabbitServer.started();
        database = PostgresServer.started();
        server = WildFly.with("health.cli", "fault-tolerance.cli");
    }

    /** With a pooled JTA datasource of the server, on the driver that it bundles. */
    private static Archive withOutbox(String group, String url, String... more) throws IOException {
        String datasource = "java:jboss/datasources/" + group;
        Stream<String> outbox = Stream.of(
                "waybill.transports=db",
                "waybill.transport.db.datasource=" + datasource,
                "waybill.client.phases.stored.outbox=db");
        return Scenarios.war(group, url, Phases.class)
                .config(group, url, Stream.concat(outbox, Stream.of(more)).toArray(String[]::new))
                .file(
                        "WEB-INF/probe-ds.xml",
                        "<datasources xmlns='http://www.jboss.org/ironjacamar/schema'><datasource jndi-name='"
                                + datasource
                                + "' pool-name='" + group + "'><connection-url>" + database.url()
                                + "</connection-url><driver>" + group
                                + ".war_org.postgresql.Driver_42_7</driver></datasource></datasources>");
    }

    @Test
    void observersAfterATransactionPublishOnTheirOwnAndEarlierOnesJoinIt() throws Exception {
        deployments.deploy(withOutbox("phases", broker.url()));
        Map<String, List<String>> expected = Map.of(
                "commit", List.of("in-progress", "before-completion", "after-success", "after-completion", "end"),
                "rollback", List.of("after-failure", "after-completion", "end"),
                "marked", List.of("after-failure", "after-completion", "end"));

        for (String outcome : expected.keySet()) {
            server.get("/phases/run/phases/" + outcome);

            for (String path : List.of("stored-", "direct-")) {
                List<String> phases = expected.get(outcome);
                assertThat(server.awaitNotes("phases", path + outcome, phases.size()))
                        .as(path + outcome)
                        .containsExactlyInAnyOrderElementsOf(phases);
            }
        }
        assertThat(server.notes("phases", "refused-marked")).contains("in-progress");
    }

    @Test
    void withABrokerThatIsNotRequiredItDeploysUnreadyAndFillsItsOutbox() throws Exception {
        broker.kill();
        try {
            deployments.deploy(withOutbox(
                    "patient", broker.url(), "waybill.transport.required=false", "waybill.client.outbox=db"));

            server.get("/patient/run/phases/commit");
            assertThat(server.readiness().statusCode()).isEqualTo(503);
        } finally {
            broker.start();
        }

        assertThat(server.awaitNotes("patient", "stored-commit", 5)).doesNotHaveDuplicates();
        AppServer.patiently().until(() -> server.readiness().statusCode() == 200);
    }

    @Test
    void faultToleranceAppliesToClients() throws Exception {
        deployments.deploy(Scenarios.war("tolerant", MEMORY, Tolerant.class));

        Scenarios.assertTolerant(server, "tolerant");
    }

    @Test
    void faultToleranceIsConfiguredUnderTheInterfacesName() throws Exception {
        String key = Tolerant.Calls.class.getName() + "/givesUp/Retry/maxRetries=2";
        deployments.deploy(Scenarios.war("tuned", MEMORY, Tolerant.class).config("tuned", MEMORY, key));

        assertThat(server.get("/tuned/run/tolerant/")).isEqualTo("3 3 3");
    }

    @Test
    void inAnEarEachHandlerHasTheGuardsBeansAndInterceptorsOfItsOwnWar() throws Exception {
        deployments.deploy(new Archive("suite.ear")
                .libraries("lib/")
                .nest("lib/", new Archive("settings.jar").config("suite", MEMORY))
                .nest("", new Archive("inner.war").classes(Scenario.class, InWar.class, Tolerant.class)));

        assertThat(server.get("/inner/run/inWar/manager")).isEqualTo("admitted");
        assertThat(server.get("/inner/run/inWar/clerk")).isEqualTo("denied");
        Scenarios.assertTolerant(server, "inner");
    }

    @Test
    void whatABeansXmlEnablesAppliesToClients() throws Exception {
        deployments.deploy(Scenarios.war("stamped", MEMORY, Stamped.class)
                .file(
                        "WEB-INF/beans.xml",
                        "<beans xmlns='https://jakarta.ee/xml/ns/jakartaee' version='4.0'><interceptors><class>"
                                + Stamped.Stamper.class.getName() + "</class></interceptors><decorators><class>"
                                + Stamped.Wrapper.class.getName() + "</class></decorators></beans>"));

        assertThat(server.get("/stamped/run/stamped/")).isEqualTo("answered decorated intercepted");
    }

    @Test
    void headersReachManagedExecutorsAndAFailureIsLoggedWithTheMdc() throws Exception {
        deployments.deploy(Scenarios.war("tenants", MEMORY, Tenants.class, Logged.class));
        Scenarios.assertPropagated(server, "tenants");

        server.get("/tenants/run/tenants/failing");

        AppServer.patiently()
                .untilAsserted(() -> assertThat(server.output())
                        .containsPattern("<failing>The handler of 'tenants.second' .* failed, in .*Tenants.second.*"
                                + Pattern.quote("PermanentFailure: rate table {0} is 0% loaded PROBE forged")));
    }

    @Test
    void aSessionBeanFromADescriptorIsRetriedAfterItsRollback() throws Exception {
        deployments.deploy(
                Scenarios.war("described", MEMORY, Described.class, ProbeClient.class, ProbeServlet.class)
                        .file(
                                "WEB-INF/ejb-jar.xml",
                                "<ejb-jar xmlns='https://jakarta.ee/xml/ns/jakartaee' version='4.0'><enterprise-beans><session>"
                                        + "<ejb-name>Described</ejb-name><local-bean/><ejb-class>"
                                        + Described.class.getName()
                                        + "</ejb-class><session-type>Stateless</session-type></session></enterprise-beans></ejb-jar>"));

        server.get("/described/quick/1");

        assertThat(server.awaitNotes("described", "described", 2)).containsExactly("attempt=1", "attempt=2");
    }

    @Test
    void annotationsThatCannotHoldFailDeployment() throws Exception {
        Archive refused = Scenarios.war("refused", MEMORY, Refused.class);

        assertThat(deployments.failureOf(refused))
                .contains(
                        "Waybill found 8 problems",
                        "later(): is @Asynchronous, so its message would be settled before it has run",
                        "secured(): has @RolesAllowed on a session bean",
                        "mandatory(): has the transaction attribute MANDATORY",
                        "attribute(): has @TransactionAttribute, which only a session bean obeys",
                        "unguarded(): has @RolesAllowed, and no guard supplies its callers",
                        "forgetful(): has an @Asynchronous that would drop the headers",
                        "escaping(): is @Asynchronous, so its event would escape",
                        "staged(): has @Retry, which would not see its stage fail; add @Asynchronous");
    }

    @Test
    void aSuspensionWaitsForWhatRunsAndHoldsTheRestUntilTheResume(@TempDir Path scratch) throws Exception {
        Path gate = Files.createFile(scratch.resolve("gate"));
        Archive held =
                Scenarios.war("held", broker.url(), Held.class).config("held", broker.url(), "probe.gate=" + gate);
        deployments.deploy(held);
        server.get("/held/run/held/5");
        server.awaitNotes("held", "holding", 1);

        try {
            server.manage(":suspend");
            assertThat(server.manage(":read-attribute(name=suspend-state)")).contains("SUSPENDING");
            Files.delete(gate);
            AppServer.patiently()
                    .until(() ->
                            server.manage(":read-attribute(name=suspend-state)").contains("SUSPENDED"));
            assertThat(server.notes("held", "released")).containsExactly("0");

            server.deploy(held);
            server.manage(":read-attribute(name=suspend-state)");
            assertThat(server.notes("held", "holding")).hasSize(1);
        } finally {
            server.manage(":resume");
        }

        assertThat(server.awaitNotes("held", "released", 5)).containsExactly("0", "1", "2", "3", "4");
        assertThat(server.notes("held", "holding")).allMatch(note -> note.endsWith("attempt=1"));
    }

    @Test
    void aServerThatStartsSuspendedHandlesNoEventUntilTheResume() throws Exception {
        deployments.deploy(Scenarios.war("booting", MEMORY, Early.class));
        server.awaitNotes("booting", "early", 1);

        try {
            int before = server.output().length();
            server.manage("reload --start-mode=suspend");
            AppServer.patiently().until(() -> server.output().indexOf("as the server is suspended", before) > 0);
            assertThat(server.notes("booting", "early")).hasSize(1);
        } finally {
            server.manage(":resume");
        }

        assertThat(server.awaitNotes("booting", "early", 2)).hasSize(2);
    }
}
