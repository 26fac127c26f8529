package dev.waybill.examples.billing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.examples.probe.ConsoleScenarios;
import dev.waybill.examples.probe.Shop;
import dev.waybill.tck.broker.Loopback;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConsoleIT extends ConsoleScenarios {
    private static final String LOGIN = """
            <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
              <security-constraint>
                <web-resource-collection>
                  <web-resource-name>console</web-resource-name>
                  <url-pattern>/waybill/*</url-pattern>
                </web-resource-collection>
                <auth-constraint><role-name>**</role-name></auth-constraint>
              </security-constraint>
              <login-config><auth-method>BASIC</auth-method></login-config>
            </web-app>""";

    private WildFly server;

    @Override
    protected List<String> startReplicas(Map<String, String> config) throws IOException {
        server = WildFly.withUsers(
                Map.of("on-call", "waybill-operator", "support", "waybill-viewer", "customer", "shopper"));
        String[] lines = config.entrySet().stream().map(Object::toString).toArray(String[]::new);
        for (String name : List.of("one", "two")) {
            server.deploy(war(name).classes(Shop.class).config("shop", broker.url(), lines));
        }
        return List.of(root("one"), root("two"));
    }

    @Override
    protected void stopReplicas() {
        server.close();
    }

    @Override
    protected String log() {
        return server.output();
    }

    @Test
    void itIsClosedByDefaultAndNeedsNoJaxRsOfTheApplications() throws IOException {
        Archive bare = war("bare").config("bare", "memory:", "waybill.consume=");
        server.deploy(bare);

        browser.open(root("bare") + "/waybill");

        browser.awaitText("main", "Closed", "waybill-viewer", "waybill.console.token");
        assertThat(send(request(root("bare") + "/waybill/api/queues", null)).statusCode())
                .isEqualTo(403);
        server.undeploy(bare);
    }

    @Test
    void theServersRolesOpenItAndNoOtherSiteCanUseTheLogin() throws IOException {
        Archive secured = war("secured")
                .classes(Shop.class)
                .config("shop", broker.url(), "waybill.queue.autostart=false")
                .file("WEB-INF/web.xml", LOGIN);
        server.deploy(secured);
        try {
            String root = root("secured");
            assertThat(List.of(statuses(root, "customer"), statuses(root, "support"), statuses(root, "on-call")))
                    .containsExactly("403 403", "200 403", "200 200");
            browser.open(root.replace("//", "//on-call:on-call@") + "/waybill/api/contracts");
            checkCrossSiteFormFails(root);

            browser.open(root + QUEUE);
            browser.awaitText("header", "on-call, operator");
            browser.click("Delete all 1");
            browser.click("Delete 1");
            browser.awaitText(".notice", "1 dead letter deleted");
            assertThat(log()).contains("In 'shop.orders', on-call deleted 1 dead letters");
        } finally {
            server.undeploy(secured);
        }
    }

    private static String statuses(String root, String user) {
        String login = "Basic " + Base64.getEncoder().encodeToString((user + ":" + user).getBytes(UTF_8));
        return send(request(root + LETTERS, null).header("Authorization", login))
                        .statusCode() + " "
                + send(request(root + LETTERS + "/delete", "{\"keys\":[]}").header("Authorization", login))
                        .statusCode();
    }

    private static Archive war(String name) throws IOException {
        return new Archive(name + ".war").libraries("WEB-INF/lib/");
    }

    private String root(String name) {
        return "http://" + Loopback.HOST + ":" + server.port() + "/" + name;
    }
}
