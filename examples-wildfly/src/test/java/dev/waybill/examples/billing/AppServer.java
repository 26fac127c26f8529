package dev.waybill.examples.billing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.PrivateServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionFactory;

/** A private application server, whose log tells what the probe application did. */
abstract class AppServer extends PrivateServer {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    AppServer(String name) {
        super(name);
    }

    static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(2)).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(50));
    }

    static HttpResponse<String> get(int port, String path) throws IOException, InterruptedException {
        URI uri = URI.create("http://" + Loopback.HOST + ":" + port + path);
        return HTTP.send(
                HttpRequest.newBuilder(uri).version(HttpClient.Version.HTTP_1_1).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    /** The status, the content type and the body. */
    String post(String path, String json) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + port() + path))
                .version(HttpClient.Version.HTTP_1_1)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json))
                .build();
        HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        return response.statusCode() + " " + response.headers().allValues("Content-Type") + " " + response.body();
    }

    String get(String path) throws IOException, InterruptedException {
        HttpResponse<String> response = get(port(), path);
        assertThat(response.statusCode())
                .as(() -> response.body() + "\n" + output())
                .isEqualTo(200);
        return response.body();
    }

    /** What follows the word in a group's notes. */
    List<String> notes(String group, String word) {
        return Pattern.compile("PROBE " + group + " " + word + " ?([^\\n\\x1b]*)")
                .matcher(output())
                .results()
                .map(match -> match.group(1).strip())
                .toList();
    }

    List<String> awaitNotes(String group, String word, int count) {
        patiently().untilAsserted(() -> assertThat(notes(group, word)).hasSizeGreaterThanOrEqualTo(count));
        return notes(group, word);
    }
}
