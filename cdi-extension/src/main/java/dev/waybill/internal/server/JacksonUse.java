package dev.waybill.internal.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.waybill.internal.contract.ClassFiles;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers the signs that a WAR would hold a Jackson annotation even without Waybill. */
final class JacksonUse {
    private static final Pattern BROUGHT_BY_WAYBILL = Pattern.compile(
            "/(com/fasterxml/jackson/(annotation|core|databind|datatype/(jsr310|jdk8))|com/github/victools"
                    + "|dev/waybill/(internal|asyncapi))/"
                    + "|/maven/(com.fasterxml.jackson.(core|datatype/jackson-datatype-(jsr310|jdk8))|com.github.victools"
                    + "|dev.waybill/waybill-(cdi|asyncapi))/");
    private static final Pattern JACKSON_POM = Pattern.compile("/maven/com.fasterxml.jackson[^/]*/([^/]+)/pom.xml$");
    // jackson-core has no annotations, and needs no jar that has.
    private static final String BUNDLED_DEPENDENCIES = "/project/dependencies/dependency"
            + "[starts-with(normalize-space(groupId), 'com.fasterxml.jackson') and artifactId != 'jackson-core']"
            + "[not(optional = 'true') and (not(scope) or scope = 'compile' or scope = 'runtime')]/artifactId";
    private static final String EXCLUSIONS =
            "/project/dependencies/dependency/exclusions/exclusion[normalize-space(groupId) = 'com.fasterxml.jackson.core']";
    private static final String ANNOTATIONS = "Lcom/fasterxml/jackson/annotation/";
    private static final String MAPPER_RESOLVER =
            "Ljakarta/ws/rs/ext/ContextResolver<Lcom/fasterxml/jackson/databind/ObjectMapper;>";
    /** The annotations that WildFly looks for. */
    private static final Pattern DECISIVE = Pattern.compile(ANNOTATIONS
            + "(Jackson(Annotation|Inject)|Json(AnyGetter|AnySetter|AutoDetect|BackReference|ClassDescription|Creator"
            + "|EnumDefaultValue|Filter|Format|Getter|IdentityInfo|IdentityReference|Ignore|IgnoreProperties|IgnoreType"
            + "|Include|ManagedReference|Property|PropertyDescription|PropertyOrder|RawValue|RootName|Setter|SubTypes"
            + "|TypeId|TypeInfo|TypeName|Unwrapped|Value|View));");

    private static final Pattern HIDING =
            Pattern.compile(ANNOTATIONS + "Json(Ignore|IgnoreType|View|Filter|BackReference);");
    private static final String JSONB_ANNOTATIONS = "Ljakarta/json/bind/annotation/";

    private final Set<String> payloadFiles;
    private final Set<String> bundled = new HashSet<>();
    /** Why the application needs a Jackson artifact. That counts only if the WAR bundles it, and the server's is not meant. */
    private final Map<String, String> needed = new TreeMap<>();

    private @Nullable String annotated;
    private @Nullable String annotatedPayload;
    private @Nullable String hidingPayload;
    private @Nullable String onJsonb;
    private boolean hasWaybill;
    private boolean excluded;

    JacksonUse(Set<Class<?>> payloads) {
        payloadFiles = payloads.stream()
                .flatMap(type -> Stream.concat(Stream.of(type), builders(type)))
                .map(type -> "/" + type.getName().replace('.', '/') + ".class")
                .collect(Collectors.toSet());
    }

    void inspect(String path, InputStream content, boolean inLibrary) throws IOException {
        Matcher jackson = JACKSON_POM.matcher(path);
        if (jackson.find()) {
            bundled.add(jackson.group(1));
        }
        hasWaybill |= path.equals("/dev/waybill/EventPattern.class");
        if (annotated != null || BROUGHT_BY_WAYBILL.matcher(path).find()) {
            return;
        }
        if (path.endsWith(".class")) {
            inspectClass(path, content.readAllBytes());
        } else if (path.startsWith("/META-INF/maven/") && path.endsWith("/pom.xml")) {
            inspectPom(path, content.readAllBytes(), !inLibrary);
        }
    }

    Optional<String> evidence() {
        return Optional.ofNullable(annotated)
                .or(() ->
                        bundled.stream().filter(any -> !hasWaybill).findFirst().map(jar -> "the WAR bundles " + jar))
                .or(() -> needed.keySet().stream()
                        .filter(bundled::contains)
                        .map(needed::get)
                        .findFirst())
                .or(this::evidenceOfPayloads);
    }

    /** A payload's annotations are there for Waybill's sake if other classes are written for JSON-B. */
    private Optional<String> evidenceOfPayloads() {
        if (onJsonb == null) {
            return Optional.ofNullable(annotatedPayload);
        }
        if (hidingPayload != null) {
            throw new IllegalStateException(hidingPayload + " hides a property from Jackson alone, and " + onJsonb
                    + " is written for JSON-B, so either library could leak one through REST; choose with the context"
                    + " parameter " + RestJsonChoice.PREFER_JACKSON + " in web.xml");
        }
        return Optional.empty();
    }

    /** The WAR's own comes first. One that keeps Jackson out of its libraries means them to use the server's. */
    private void inspectPom(String path, byte[] pom, boolean own) {
        if (own || !excluded) {
            Xml.texts(pom, BUNDLED_DEPENDENCIES)
                    .forEach(artifact -> needed.putIfAbsent(artifact, path + " depends on " + artifact));
        }
        excluded |= own && !Xml.texts(pom, EXCLUSIONS).isEmpty();
    }

    private void inspectClass(String path, byte[] bytes) {
        // Few classes so much as name either library, and only those are parsed.
        String names = new String(bytes, ISO_8859_1);
        if (names.contains(MAPPER_RESOLVER)) {
            needed.putIfAbsent("jackson-databind", path + " supplies an ObjectMapper");
        }
        if (!names.contains(ANNOTATIONS) && !names.contains(JSONB_ANNOTATIONS)) {
            return;
        }
        Set<String> annotations = ClassFiles.annotationsOf(bytes);
        boolean jackson = annotations.stream().anyMatch(DECISIVE.asMatchPredicate());
        if (payloadFiles.contains(path.replaceFirst("^/WEB-INF/classes", ""))) {
            annotatedPayload = jackson ? path + " has a Jackson annotation" : annotatedPayload;
            hidingPayload = annotations.stream().anyMatch(HIDING.asMatchPredicate()) ? path : hidingPayload;
        } else if (jackson) {
            annotated = path + " has a Jackson annotation";
        } else if (!path.startsWith("/jakarta/")
                && annotations.stream().anyMatch(name -> name.startsWith(JSONB_ANNOTATIONS))) {
            onJsonb = path;
        }
    }

    private static Stream<Class<?>> builders(Class<?> payload) {
        return Stream.of(payload.getDeclaredClasses())
                .filter(nested -> nested.getSimpleName().contains("Builder"));
    }
}
