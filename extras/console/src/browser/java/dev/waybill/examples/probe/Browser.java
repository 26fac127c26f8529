package dev.waybill.examples.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A headless Chromium from the PATH. Each step waits for the page, which redraws by itself. */
public final class Browser implements AutoCloseable {
    final ChromeDriver driver;

    Browser(Path downloads) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium", "chromium-browser", "google-chrome"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--no-proxy-server",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")
                .setExperimentalOption("prefs", Map.of("download.default_directory", downloads.toString()));
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
        emulate(1280, "light");
    }

    static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .ignoreExceptionsInstanceOf(WebDriverException.class);
    }

    /** Loads the page afresh, even if only the fragment differs. */
    public void open(String url) {
        driver.get("about:blank");
        driver.get(url);
    }

    /** Clicks the link or button with this text. */
    public void click(String text) {
        String control = "//*[self::a or self::button][normalize-space()='" + text + "'][not(@disabled)]";
        click(By.xpath("//dialog" + control + "|/html[not(//dialog)]" + control));
    }

    void click(By target) {
        patiently().untilAsserted(() -> driver.findElement(target).click());
    }

    void type(String selector, CharSequence... keys) {
        patiently().untilAsserted(() -> {
            find(selector).clear();
            find(selector).sendKeys(keys);
        });
    }

    public void awaitText(String selector, String... parts) {
        patiently().untilAsserted(() -> assertThat(text(selector)).contains(parts));
    }

    public String text(String selector) {
        return find(selector).getText();
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    List<WebElement> all(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    void emulate(int width, String scheme) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    /** Checks that the view fits a phone, and leaves pictures of it in target/screenshots. */
    void checkLayout(String view) {
        for (int width : List.of(360, 1280)) {
            emulate(width, width == 360 ? "dark" : "light");
            assertThat(driver.executeScript("return document.documentElement.scrollWidth <= innerWidth"))
                    .as("%s fits %d pixels", view, width)
                    .isEqualTo(true);
            try {
                Path folder = Files.createDirectories(Path.of("target/screenshots"));
                Files.write(folder.resolve(view + "-" + width + ".png"), driver.getScreenshotAs(OutputType.BYTES));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** What scripts and the content security policy have complained of since the last call. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("Failed to load resource"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }

    private static File onPath(String... names) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .flatMap(folder -> Stream.of(names).map(name -> new File(folder, name)))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() ->
                        new IllegalStateException(names[0] + " is not on the PATH; scripts/test --all installs it"));
    }
}
