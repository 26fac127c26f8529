package dev.waybill.examples.orders;

import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.PrivateServer;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** The orders service without its configuration file, so that only the environment configures it. */
final class Helidon extends PrivateServer {
    private static final String API_KEY = "test-key";
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private final Map<String, String> environment = new HashMap<>();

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
        String classPath =
                "classes" + File.pathSeparator + Path.of("target/libs").toAbsolutePath() + "/*";
        ProcessBuilder java = new ProcessBuilder(
                ChildProcess.jdkTool("java"), "-XX:TieredStopAtLevel=1", "-cp", classPath, "io.helidon.Main");
        java.environment().putAll(environment);
        return java;
    }

    @Override
    protected boolean isReady() {
        return output().contains("Waybill has started");
    }
}
