package dev.waybill.examples.probe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.waybill.tck.broker.RabbitServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

/** An operator's jobs in a real browser, against two replicas of {@link Shop} on RabbitMQ. Each server has a subclass. */
@Tag("extended")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ConsoleScenarios {
    protected static final String LETTERS = "/waybill/api/queues/shop.orders/dead-letters";
    protected static final String QUEUE = "/waybill/#/queues/shop.orders";

    private static final String TOKEN = "operator-0123456789";
    private static final String VIEWER = "viewer-0123456789";
    private static final String HTML =
            "fail <img src=x onerror=\"document.title='ran'\"></pre><script>document.title='ran'</script>";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    protected Browser browser;
    protected RabbitServer broker;
    private Path downloads;
    private List<String> replicas;
    private String root;

    /** Starts two replicas with this configuration, and returns their roots. */
    protected abstract List<String> startReplicas(Map<String, String> config) throws Exception;

    protected abstract void stopReplicas();

    /** That of the first replica. */
    protected abstract String log();

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        downloads = folder;
        broker = RabbitServer.started();
        replicas = startReplicas(Map.of("waybill.console.token", TOKEN, "waybill.console.viewer-token", VIEWER));
        root = replicas.get(0);
        browser = new Browser(downloads);
    }

    @AfterAll
    void stop() {
        try (RabbitServer closed = broker;
                Browser quit = browser) {
            stopReplicas();
        }
    }

    @BeforeEach
    void beginEmpty() {
        Browser.patiently()
                .until(() -> send(root + LETTERS + "/delete", "{\"all\":true}").statusCode() == 200);
        browser.open(root + "/waybill/#/?token=" + TOKEN);
        browser.awaitText(".verdict", "Nothing needs attention");
    }

    @AfterEach
    void checkThatNoScriptFailed() {
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void theOverviewPutsTroubleFirstAndKeepsTheFocusAsItRefreshes() {
        assertThat(browser.driver.getCurrentUrl()).doesNotContain(TOKEN);
        assertThat(browser.text(".queues tbody tr")).contains("shop.audit");
        browser.driver.executeScript("document.querySelector('.queues a').focus()");

        kill(3, "fail");

        browser.awaitText(".verdict", "3 dead letters");
        browser.awaitText(".queues tbody tr", "shop.orders", "running", "/s");
        assertThat(browser.driver.switchTo().activeElement().getText()).isEqualTo("shop.audit");
        browser.awaitText(".transports", "rabbitmq", "up");
        browser.checkLayout("overview");
        browser.click("Contracts");
        browser.awaitText(".contracts", "Shop.on", "Orders.place", "sends it");
        browser.checkLayout("contracts");
    }

    @Test
    void lettersAreGroupedFilteredAndPagedAndEachViewHasAUrl() {
        kill(60, "fail: the disk is full");
        kill(2, "fail: no such customer");

        browser.click("shop.orders");
        browser.awaitText(".causes", "IOException", "60", "PermanentFailure", "no such customer");
        browser.checkLayout("queue");
        browser.click("IOException");
        browser.awaitText("h3", "60 letters");
        browser.click("Older");
        Browser.patiently().until(() -> browser.all(".letters tbody tr").size() == 10);
        browser.open(browser.driver.getCurrentUrl());
        Browser.patiently().until(() -> browser.all(".letters tbody tr").size() == 10);

        browser.click("Clear");
        browser.awaitText("h3", "62 letters");
        browser.type("[name=text]", "CUSTOMER", Keys.ENTER);
        browser.awaitText("h3", "2 letters");
        Browser.patiently().until(() -> browser.all(".letters tbody tr").size() == 2);
        browser.type("[name=id]", browser.text(".letters .id"), Keys.ENTER);
        browser.awaitText("h3", "1 letter,");
        browser.driver.executeScript("document.querySelector('[name=until]').value = '2001-01-01T00:00'");
        browser.click("Search");
        browser.awaitText("main", "No dead letter matches");
    }

    @Test
    void whatCameFromTheWireIsShownAsTextAndCredentialsAreMasked() throws IOException {
        kill(1, HTML);
        browser.click("shop.orders");
        browser.awaitText(".causes", HTML);
        browser.click(By.cssSelector(".letters a"));

        browser.awaitText(".payload", "\"id\": 9007199254740993", "</pre><script>");
        browser.awaitText(".trace", HTML, "Shop.on(");
        browser.awaitText(".pairs:last-of-type", HTML, "(masked)");
        browser.checkLayout("letter");
        assertThat(browser.all("main img, main script")).isEmpty();
        assertThat(browser.driver.getTitle()).doesNotContain("ran");
        assertThat(browser.driver.getPageSource()).doesNotContain("hunter2");
        browser.click("Download");
        Path file = downloads.resolve("shop.orders.dead-letters.jsonl");
        Browser.patiently().until(() -> Files.exists(file));
        assertThat(Files.readAllLines(file))
                .singleElement()
                .asString()
                .contains("9007199254740993", "base64")
                .doesNotContain("hunter2");
        assertThat(send(root + "/waybill", null)
                        .headers()
                        .firstValue("Content-Security-Policy")
                        .orElseThrow())
                .contains("default-src 'none'", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
    }

    @Test
    void aSelectionAndAFilterAreRepairedAfterAQuestionThatSaysHowMany() {
        kill(5, "fail: disk");
        kill(3, "fail: customer");
        heal();
        browser.click("shop.orders");

        browser.click(By.cssSelector(".letters tbody tr:nth-child(1) input"));
        browser.click(By.cssSelector(".letters tbody tr:nth-child(2) input"));
        browser.click("Delete 2 selected");
        browser.awaitText("dialog", "Delete 2 dead letters of shop.orders?");
        browser.checkLayout("question");
        new Actions(browser.driver).sendKeys(Keys.ENTER).perform();
        Browser.patiently().until(() -> browser.all("dialog").isEmpty());
        assertThat(count()).isEqualTo(8);
        browser.click("Delete 2 selected");
        new Actions(browser.driver).sendKeys(Keys.TAB, Keys.ENTER).perform();
        browser.awaitText(".notice", "2 dead letters deleted");

        browser.awaitText("h3", "6 letters");
        browser.click("IOException");
        browser.click("Replay all 5");
        browser.click("Replay 5");
        browser.awaitText(".notice", "5 dead letters replayed");
        Browser.patiently()
                .untilAsserted(() -> assertThat(handled()).hasSize(5).allMatch(line -> line.endsWith("disk")));
        assertThat(count()).isEqualTo(1);
        assertThat(log())
                .contains("the operator's token deleted 2 dead letters", "replayed 5 dead letters; the filter was");
    }

    @Test
    void aLetterThatDiesAfterTheCountIsNotDeletedWithTheRest() {
        kill(2, "fail");
        browser.click("shop.orders");
        browser.click("Delete all 2");

        kill(1, "fail later");
        browser.click("Delete 2");

        browser.awaitText(".notice", "2 dead letters deleted");
        browser.awaitText(".letters", "fail later");
    }

    @Test
    void anEditIsValidatedAndSurvivesBothARefusalAndARefresh() {
        kill(1, "fail");
        heal();
        browser.click("shop.orders");
        browser.click(By.cssSelector(".letters a"));
        browser.click("Edit");
        String original = browser.find("textarea").getDomProperty("value");

        browser.type("textarea", original.replace("\"quantity\": 1", "\"quantity\": -4"));
        browser.click("Replay with this payload");
        browser.awaitText(".notice", "quantity", "unchanged");
        browser.checkLayout("editor");
        assertThat(count()).isEqualTo(1);
        assertThat(browser.find("textarea").getDomProperty("value")).contains("-4");
        browser.type("textarea", original.replace("\"quantity\": 1", "\"quantity\": 4"));
        browser.click("Replay with this payload");

        browser.awaitText("main", "There are no dead letters");
        Browser.patiently().untilAsserted(() -> assertThat(handled()).containsExactly("9007199254740993 4 fail"));
    }

    @Test
    void oneLetterIsReplayedAndOneThatHasGoneSaysSo() {
        kill(2, "fail");
        heal();
        browser.click("shop.orders");
        browser.click(By.cssSelector(".letters a"));
        browser.click("Replay");
        browser.awaitText("h3", "1 letter,");
        browser.click(By.cssSelector(".letters a"));
        browser.awaitText(".payload", "fail");

        send(replicas.get(1) + LETTERS + "/delete", "{\"all\":true}");
        browser.click("Delete");
        browser.click("Delete 1");

        browser.awaitText(".notice", "That dead letter is gone");
        assertThat(handled()).hasSize(1);
    }

    @Test
    void aRateOfFailuresThatComesAndGoesMovesNoButton() {
        browser.click("shop.orders");
        browser.awaitText("h1", "shop.orders");
        browser.driver.executeScript("""
                const figures = document.querySelector('.figures');
                window.heights = new Set([figures.offsetHeight]);
                new MutationObserver(() => {
                  heights.add(figures.offsetHeight);
                  window.failing ||= figures.textContent.includes('fail');
                }).observe(figures, { childList: true, subtree: true });""");
        browser.awaitText(".figures", "/s");

        kill(3, "fail");

        Browser.patiently().until(() -> Boolean.TRUE.equals(browser.driver.executeScript("return window.failing")));
        assertThat(browser.driver.executeScript("return heights.size")).isEqualTo(1L);
        browser.checkLayout("failing");
    }

    @Test
    void aLongReplayShowsProgressKeepsOutASecondOperatorAndIsCancelledWithoutLoss() {
        kill(60_000, "fail");
        heal();
        browser.click("shop.orders");
        browser.click("Replay all 60,000");
        browser.click("Replay 60,000");

        Browser.patiently().until(() -> browser.text(".job").matches("(?s)Replaying: [1-9].*"));
        broker.pause();
        try {
            HttpResponse<String> second = send(root + LETTERS + "/delete", "{\"all\":true}");
            assertThat(second.statusCode() + second.body()).contains("409", "being changed by the operator's token");
            browser.checkLayout("job");
            browser.click("Cancel");
        } finally {
            broker.resume();
        }

        browser.awaitText(".notice", "Cancelled. At least");
        Browser.patiently().until(() -> log().contains("and then cancelled"));
        long left = count();
        assertThat(left).isPositive();
        Browser.patiently()
                .untilAsserted(() ->
                        assertThat(handled()).hasSize((int) (60_000 - left)).doesNotHaveDuplicates());
    }

    @Test
    void operatorsOnTwoReplicasReplayEachLetterOnce() {
        kill(2000, "fail");
        heal();

        List<CompletableFuture<HttpResponse<String>>> replays = replicas.stream()
                .map(replica -> HTTP.sendAsync(
                        request(replica + LETTERS + "/replay", "{\"all\":true}")
                                .header("Authorization", "Bearer " + TOKEN)
                                .build(),
                        HttpResponse.BodyHandlers.ofString()))
                .toList();

        assertThat(replays.stream()
                        .mapToLong(replay -> number("replayed", replay.join().body()))
                        .sum())
                .isEqualTo(2000);
        Browser.patiently()
                .untilAsserted(() -> assertThat(handled()).hasSize(2000).doesNotHaveDuplicates());
    }

    @Test
    void aPauseReachesEveryReplicaAndEachShowsItsState() {
        heal();
        browser.click("shop.orders");
        browser.click("Pause");
        Browser.patiently()
                .untilAsserted(() -> assertThat(browser.all(".replicas tbody tr"))
                        .hasSize(2)
                        .allMatch(row -> row.getText().contains("Paused by an operator")));

        send(root + "/shop/orders/7", "fine");
        browser.awaitText(".figures > :first-child", "7");
        assertThat(handled()).isEmpty();
        browser.click("Resume");

        Browser.patiently().until(() -> handled().size() == 7);
        assertThat(log()).contains("In 'shop.orders', the operator's token paused every live replica");
    }

    @Test
    void aBrokerThatIsDownGetsAPlainMessageAndLosesNothing() {
        kill(2, "fail");
        browser.click("shop.orders");
        browser.awaitText("h3", "2 letters");

        broker.kill();
        try {
            browser.click("Delete all 2");
            browser.click("Delete 2");
            browser.awaitText(".notice", "Nothing is lost");
            browser.awaitText("main .panel.bad", "Nothing is lost", "Try again");
            browser.click("Queues");
            browser.awaitText(".verdict", "1 transport down");
            browser.checkLayout("outage");
        } finally {
            broker.start();
        }

        Browser.patiently().until(() -> browser.text(".verdict").equals("2 dead letters"));
        Browser.patiently().until(() -> send(replicas.get(1) + LETTERS, null).statusCode() == 200);
    }

    @Test
    void aStrangerSeesNothingAndAViewerChangesNothing() {
        kill(1, "fail");
        browser.click("Sign out");
        browser.type("[name=token]", "a-wrong-token-0123456789", Keys.ENTER);
        browser.awaitText("main", "That token is wrong");
        browser.checkLayout("sign-in");
        assertThat(browser.text("body")).doesNotContain("shop.orders");

        browser.type("[name=token]", VIEWER, Keys.ENTER);
        browser.click("shop.orders");
        browser.awaitText("h3", "1 letter");
        assertThat(browser.text("main")).contains("Download").doesNotContain("Replay", "Delete", "Pause");

        for (String path : List.of(
                "/waybill/api/queues", "/waybill/api/contracts", LETTERS, LETTERS + "/download", LETTERS + "/1")) {
            assertThat(send(request(root + path, null)).statusCode()).as(path).isEqualTo(401);
        }
        for (String path : List.of("/../pause", "/../resume", "/replay", "/delete", "/1/replay", "/1/delete")) {
            String url = URI.create(root + LETTERS + path).normalize().toString();
            assertThat(send(request(url, "{\"all\":true}")).statusCode())
                    .as(path)
                    .isEqualTo(401);
            assertThat(send(request(url, "{\"all\":true}").header("Authorization", "Bearer " + VIEWER))
                            .statusCode())
                    .as(path)
                    .isEqualTo(403);
        }
        assertThat(count()).isEqualTo(1);
    }

    @Test
    void anotherSiteCannotMakeAChange() throws IOException {
        checkCrossSiteFormFails(root);
    }

    @Test
    void theApplicationsOwnResourcesDoNotGainTheConsoles() {
        assertThat(send(root + "/api/queues", null).statusCode()).isEqualTo(404);
        assertThat(send(root + "/waybill/shop/handled", null).statusCode()).isEqualTo(404);
        browser.open(root + "/waybill");
        browser.awaitText(".queues", "shop.orders");
    }

    /** A form of plain text can hold JSON, and the browser adds whatever login it has for the target. */
    protected final void checkCrossSiteFormFails(String target) throws IOException {
        kill(1, "fail");
        byte[] page = ("<form method=post enctype=text/plain action='" + target + LETTERS + "/delete'>"
                        + "<input name='{\"text\":\"' value='\"}'><button>Win</button></form>")
                .getBytes(UTF_8);
        HttpServer other = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        other.createContext("/", exchange -> {
            try (exchange) {
                exchange.getResponseHeaders().add("Content-Type", "text/html");
                exchange.sendResponseHeaders(200, page.length);
                exchange.getResponseBody().write(page);
            }
        });
        other.start();
        try {
            browser.open("http://localhost:" + other.getAddress().getPort());
            browser.click("Win");
            browser.awaitText("body", "no requests from other sites");
        } finally {
            other.stop(0);
        }
        assertThat(count()).isEqualTo(1);
    }

    /** Returns when that many more orders have died. */
    protected final void kill(int count, String note) {
        long expected = count() + count;
        replicas.forEach(replica -> send(replica + "/shop/orders/0", ""));
        assertThat(send(root + "/shop/orders/" + count, note).statusCode()).isEqualTo(204);
        Browser.patiently()
                .until(() -> number(
                                "\"shop.orders\".*?\"deadLetters",
                                send(root + "/waybill/api/queues", null).body())
                        == expected);
    }

    protected static HttpRequest.Builder request(String url, String body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url));
        return body == null
                ? request
                : request.header("Content-Type", url.contains("/shop/") ? "text/plain" : "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(body));
    }

    protected static HttpResponse<String> send(HttpRequest.Builder request) {
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    private static HttpResponse<String> send(String url, String body) {
        return send(request(url, body).header("Authorization", "Bearer " + TOKEN));
    }

    private void heal() {
        replicas.forEach(replica -> send(replica + "/shop/heal", ""));
    }

    private List<String> handled() {
        return replicas.stream()
                .flatMap(replica -> send(replica + "/shop/handled", null).body().lines())
                .toList();
    }

    private long count() {
        return number("matched", send(root + LETTERS, null).body());
    }

    private static long number(String field, String json) {
        Matcher value = Pattern.compile(field + "\":(\\d+)").matcher(json);
        assertThat(value.find()).as(json).isTrue();
        return Long.parseLong(value.group(1));
    }
}
