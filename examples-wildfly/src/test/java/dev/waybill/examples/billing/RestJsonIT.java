package dev.waybill.examples.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.examples.probe.Accounts;
import dev.waybill.examples.probe.AnnotatedPayload;
import dev.waybill.examples.probe.Customized;
import dev.waybill.examples.probe.HidingPayload;
import dev.waybill.examples.probe.JacksonAnnotated;
import dev.waybill.examples.probe.Mappers;
import dev.waybill.examples.probe.Notes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A WAR's REST answers, with and without Waybill. */
@Tag("extended")
class RestJsonIT {
    static final String VALID = "{\"name\":\"Zoë\",\"since\":\"2026-04-02\"}";

    private static final List<String> BODIES = List.of(VALID, "{\"name\":\"a\",\"unknown\":1}", "{}", "{\"name\":");
    private static final String LIB = "WEB-INF/lib/";

    @AutoClose
    static WildFly server;

    interface Contents {
        void addTo(Archive war) throws IOException;
    }

    @BeforeAll
    static void start() throws IOException {
        server = WildFly.plain();
    }

    private static String webXml(String content) {
        return "<web-app xmlns='https://jakarta.ee/xml/ns/jakartaee' version='6.0'>" + content + "</web-app>";
    }

    private static String prefer(boolean jackson) {
        return "<context-param><param-name>resteasy.preferJacksonOverJsonB</param-name><param-value>" + jackson
                + "</param-value></context-param>";
    }

    private static Contents withPom(String scope) {
        return war -> war.file(
                "META-INF/maven/shop/shop/pom.xml",
                "<project xmlns='http://maven.apache.org/POM/4.0.0'><dependencies><dependency>"
                        + "<groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId>"
                        + scope
                        + "</dependency></dependencies></project>");
    }

    private static Archive library() throws IOException {
        Archive jar = new Archive("tokens.jar");
        withPom("").addTo(jar);
        return jar;
    }

    private static Arguments application(String name, boolean jackson, Contents contents) {
        return Arguments.of(name, jackson, contents);
    }

    static Stream<Arguments> applications() {
        String noFragments = "<absolute-ordering/>";
        return Stream.of(
                application("plain", false, war -> {}),
                application("with a Jackson annotation", true, war -> war.classes(JacksonAnnotated.class)),
                application(
                        "with a library that has one",
                        true,
                        war -> war.nest(LIB, new Archive("model.jar").classes(JacksonAnnotated.class))),
                application("that bundles Jackson", true, war -> withPom("").addTo(war.libraries(LIB, "jackson-"))),
                application(
                        "with a library that brings Jackson",
                        true,
                        war -> war.libraries(LIB, "jackson-").nest(LIB, library())),
                application(
                        "that excludes a library's Jackson",
                        false,
                        war -> war.nest(LIB, library())
                                .file(
                                        "META-INF/maven/shop/shop/pom.xml",
                                        "<project><dependencies><dependency><artifactId>tokens</artifactId><exclusions><exclusion>"
                                                + "<groupId>com.fasterxml.jackson.core</groupId></exclusion></exclusions>"
                                                + "</dependency></dependencies></project>")),
                application("that tests with Jackson", false, withPom("<scope>test</scope>")),
                application(
                        "that supplies a mapper",
                        true,
                        war -> war.libraries(LIB, "jackson-").classes(Mappers.class)),
                application("that chooses Jackson", true, war -> war.file("WEB-INF/web.xml", webXml(prefer(true)))),
                application(
                        "that chooses JSON-B",
                        false,
                        war -> war.classes(JacksonAnnotated.class).file("WEB-INF/web.xml", webXml(prefer(false)))),
                application(
                        "that reads no web fragments",
                        false,
                        war -> war.file("WEB-INF/web.xml", webXml("<!--" + prefer(true) + "-->" + noFragments))),
                application(
                        "that reads none and chooses Jackson",
                        true,
                        war -> war.file("WEB-INF/web.xml", webXml(prefer(true) + noFragments))));
    }

    private static Archive shop() throws IOException {
        return new Archive("shop.war").classes(Accounts.class);
    }

    private static Archive withWaybill(Archive war) throws IOException {
        return war.libraries(LIB).classes(Customized.class, Notes.class).config("shop", "memory:");
    }

    private static List<String> answers(Archive archive) throws Exception {
        server.deploy(archive);
        try {
            List<String> answers = new ArrayList<>();
            for (String body : BODIES) {
                answers.add(server.post("/shop/accounts", body));
            }
            return answers;
        } finally {
            server.undeploy(archive);
        }
    }

    private static void assertOn(boolean jackson, List<String> answers) {
        assertThat(answers.get(0)).startsWith("200").contains(jackson ? "secret-hash" : "\"since\":\"2026-04-02\"}");
    }

    @ParameterizedTest(name = "an application {0}")
    @MethodSource("applications")
    void answersAreTheSameByteForByte(String name, boolean jackson, Contents contents) throws Exception {
        Archive war = shop();
        contents.addTo(war);
        List<String> without = answers(war);
        int customized = server.notes("shop", "customized").size();

        assertThat(answers(withWaybill(war))).isEqualTo(without);
        assertOn(jackson, without);
        assertThat(server.notes("shop", "customized")).hasSize(customized + 1);
    }

    @Test
    void aJacksonAnnotationOnAPayloadLeavesAnApplicationOnJsonb() throws Exception {
        assertThat(answers(withWaybill(shop()).classes(AnnotatedPayload.class))).isEqualTo(answers(shop()));
    }

    @Test
    void whereEitherLibraryCouldLeakTheApplicationMustChoose() throws Exception {
        Archive war = withWaybill(shop()).classes(HidingPayload.class);

        assertThat(server.tryDeploy(war).orElseThrow())
                .contains("HidingPayload$Login.class hides a property", "resteasy.preferJacksonOverJsonB in web.xml");
        assertOn(false, answers(war.file("WEB-INF/web.xml", webXml(prefer(false)))));
    }

    @Test
    void answersAreTheSameForASkinnyWarInAnEar() throws Exception {
        List<String> without = answers(new Archive("shop.ear").nest("", shop()));
        String classPath =
                Archive.libraryNames().stream().map(jar -> "lib/" + jar).collect(Collectors.joining("\n  "));
        Archive skinny = shop().file("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\nClass-Path: " + classPath + "\n");

        assertThat(answers(new Archive("shop.ear").libraries("lib/").nest("", skinny)))
                .isEqualTo(without);
        assertOn(false, without);
    }

    @Test
    void aWarWithItsOwnJacksonKeepsItBesideWaybillInTheEar() throws Exception {
        Archive ear = new Archive("shop.ear").libraries("lib/").nest("", shop().libraries(LIB, "jackson-"));

        assertOn(true, answers(ear));
    }

    @Test
    void theServersOwnChoiceStands() throws Exception {
        String property = "/system-property=resteasy.preferJacksonOverJsonB:";
        server.manage(property + "add(value=true)");
        try {
            assertOn(true, answers(withWaybill(shop())));
        } finally {
            server.manage(property + "remove");
        }
        try (WildFly other = WildFly.plain()) {
            other.manage("/subsystem=jaxrs:write-attribute(name=resteasy-prefer-jackson-over-jsonb, value=true)");
            other.deploy(withWaybill(shop()));
            other.restart();

            assertOn(true, List.of(other.post("/shop/accounts", VALID)));
        }
    }
}
