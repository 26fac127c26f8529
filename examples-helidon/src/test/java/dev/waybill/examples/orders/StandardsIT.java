package dev.waybill.examples.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.examples.probe.Accounts;
import dev.waybill.examples.probe.Refunds;
import dev.waybill.examples.probe.Unsupported;
import java.io.File;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** REST answers and standard annotations, on Helidon. */
class StandardsIT {
    private static final String JACKSON = "jackson-(annotations|core|databind|module).*|jersey-media-json-jackson.*";
    private static final String JSON_B = "jersey-media-json-binding.*|yasson.*|jakarta.json.bind-api.*";
    private static final String WAYBILLS = "waybill-.*|asm-.*|jsonschema-.*|jackson-datatype-.*";
    private static final Map<String, String> SETTINGS = Map.of("WAYBILL_CLIENT_TIMEOUT", "20s");

    /** The example's jars without some, and those of this test's class path that match the second pattern. */
    private static List<Path> jars(String without, String with) throws IOException {
        try (Stream<Path> libs = Files.list(Path.of("target/libs"))) {
            return Stream.concat(
                            libs.filter(jar -> !jar.getFileName().toString().matches(without)),
                            Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                    .map(Path::of)
                                    .filter(jar -> jar.getFileName().toString().matches(with)))
                    .toList();
        }
    }

    private static List<String> answers(List<Path> jars) throws Exception {
        try (Helidon server = new Helidon("memory:", Map.of("WAYBILL_CONSUME", "")).probing(Accounts.class, jars)) {
            server.start();
            List<String> answers = new ArrayList<>();
            for (String body : List.of("{\"name\":\"Zoë\"}", "{\"unknown\":1}", "{\"name\":")) {
                HttpResponse<String> answer = server.call("POST", "/accounts", body);
                answers.add(answer.statusCode() + " " + answer.body());
            }
            return answers;
        }
    }

    @Test
    void restAnswersOnJsonbAreAsWithoutWaybill() throws Exception {
        List<String> without = answers(jars(WAYBILLS + "|" + JACKSON, JSON_B));

        assertThat(answers(jars("jersey-media-json-jackson.*|jackson-module.*", JSON_B)))
                .isEqualTo(without);
        assertThat(without.get(0)).contains("hiddenFromJackson").doesNotContain("hiddenFromJsonb");
    }

    @Test
    void restAnswersOnJacksonAreAsWithoutWaybill() throws Exception {
        List<String> without = answers(jars(WAYBILLS, ""));

        assertThat(answers(jars("", ""))).isEqualTo(without);
        assertThat(without.get(0)).contains("hiddenFromJsonb").doesNotContain("hiddenFromJackson");
    }

    @Test
    void rolesSpecializationInterceptorsAndDecoratorsApplyAndAFailureIsLogged() throws Exception {
        try (Helidon server = new Helidon("memory:", SETTINGS).probing(Refunds.class, jars("", ""))) {
            server.start();

            assertThat(server.get("/refunds/manager").body()).isEqualTo("refunded at night, thank you");
            assertThat(server.get("/refunds/clerk").body()).isEqualTo("denied");
            assertThat(server.get("/refunds/failing").body()).isEqualTo("handler-failed");
            assertThat(server.output())
                    .containsPattern("NightDesk.refund.*IllegalStateException: rate table not loaded");
        }
    }

    @Test
    void aTransactionThatNothingWouldBeginFailsDeployment() throws Exception {
        try (Helidon server =
                new Helidon("memory:", SETTINGS).probing(Unsupported.class, jars("", "jakarta.transaction-api.*"))) {
            assertThatThrownBy(server::start)
                    .hasMessageContaining("job(): has @Transactional, which this runtime would ignore");
        }
    }
}
