package dev.waybill.examples.orders;

import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.PrivateServer;
import dev.waybill.tck.broker.Scratch;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The orders service without its configuration file, so that only the environment configures it. */
final class Helidon extends PrivateServer {
    private static final String API_KEY = "test-key";
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private final Map<String, String> environment = new HashMap<>();
    private List<Path> libraries = List.of(Path.of("target/libs/*"));

    Helidon(String url, Map<String, String> more) throws IOException {
        super("helidon");
        environment.putAll(Map.of(
                "WAYBILL_TRANSPORT_URL", url,
                "WAYBILL_GROUP", "orders",
                "WAYBILL_CONSUME", "*",
                "WAYBILL_QUEUE_PREFETCH", "64",
                "WAYBILL_QUEUE_ORDERS_RESERVED_AUTOSTART", "false",
                "WAYBILL_CLIENT_ORDER_GET_TIMEOUT", "20s",
                "ORDERS_API_KEY", API_KEY,
                "SERVER_HOST", Loopback.HOST,
                "SERVER_PORT", Integer.toString(port())));
        environment.putAll(Map.of(
                "WAYBILL_GRPC_SERVER_HOST",
                Loopback.HOST,
                "WAYBILL_GRPC_SERVER_PORT",
                "0",
                "WAYBILL_GRPC_SERVER_PLAINTEXT",
                "true"));
        environment.putAll(more);
        Path classes = Path.of("target/classes");
        try (Stream<Path> files = Files.walk(classes)) {
            for (Path file : files.filter(each -> !each.endsWith("microprofile-config.properties"))
                    .toList()) {
                Files.copy(file, directory().resolve("classes").resolve(classes.relativize(file)));
            }
        }
    }

    /** Runs a probe class and its nested ones in place of the orders service. */
    Helidon probing(Class<?> probe, List<Path> jars) throws IOException {
        Path classes = directory().resolve("classes");
        Scratch.deleteTree(classes.resolve("dev"));
        String folder = probe.getPackageName().replace('.', '/');
        Files.createDirectories(classes.resolve(folder));
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(Path.of("target/test-classes", folder), probe.getSimpleName() + "[.$]*")) {
            for (Path file : files) {
                Files.copy(file, classes.resolve(folder).resolve(file.getFileName()));
            }
        }
        libraries = jars;
        return this;
    }

    HttpResponse<String> call(String method, String path, String json) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + port() + path))
                .version(HttpClient.Version.HTTP_1_1)
                .headers("X-Api-Key", API_KEY, "Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(json))
                .build();
        return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    }

    HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return call("GET", path, "");
    }

    @Override
    protected ProcessBuilder command() {
        String classPath = libraries.stream()
                .map(jar -> File.pathSeparator + jar.toAbsolutePath())
                .collect(Collectors.joining("", "classes", ""));
        ProcessBuilder java = new ProcessBuilder(
                ChildProcess.jdkTool("java"), "-XX:TieredStopAtLevel=1", "-cp", classPath, "io.helidon.Main");
        java.environment().putAll(environment);
        return java;
    }

    @Override
    protected boolean isReady() {
        boolean consumes = !environment.get("WAYBILL_CONSUME").isEmpty();
        return consumes ? output().contains("Waybill has started") : super.isReady();
    }
}
