package dev.waybill.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.NatsServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the README in a fresh clone, and so tests what is committed. */
@Tag("extended")
class NewcomerIT {
    @TempDir
    static Path clone;

    @TempDir
    static Path application;

    private static NewcomersMaven maven;
    private static List<FencedCodeBlock> blocks;

    @BeforeAll
    static void cloneInstallAndCopyTheQuickStart() throws IOException {
        maven = new NewcomersMaven();
        finish(new ProcessBuilder("git", "clone", Page.ROOT.toUri().toString(), clone.toString()));
        blocks = Page.read(clone.resolve("README.md")).find(FencedCodeBlock.class);
        finish(maven.command(block("sh", "mvn install"), clone));

        for (FencedCodeBlock block : blocks) {
            // A file stands under a paragraph that is only its name.
            if (block.getPrevious().getFirstChild() instanceof Code name && name.getNext() == null) {
                Path file = application.resolve(name.getLiteral());
                Files.createDirectories(file.getParent());
                Files.writeString(file, block.getLiteral());
            }
        }
    }

    @Test
    void everyLibraryAndTheBomAreInstalled() {
        assertThat(Library.in(clone))
                .isNotEmpty()
                .allSatisfy(library -> assertThat(maven.installed()
                                .resolve(Path.of(library.artifact(), library.version(), library.jarName(""))))
                        .exists());
        assertThat(maven.installed().resolve("waybill-bom")).isDirectoryRecursivelyContaining("glob:**.pom");
    }

    @Test
    void theQuickStartRunsWithNoBroker() {
        assertThat(runUntilItPrintsWhatTheReadmeSays(Map.of())).contains("memory");
    }

    @Test
    void theQuickStartRunsOnNats() {
        try (NatsServer nats = NatsServer.started()) {
            assertThat(runUntilItPrintsWhatTheReadmeSays(Map.of("WAYBILL_TRANSPORT_URL", nats.url())))
                    .contains("nats-jetstream");
        }
    }

    private static String runUntilItPrintsWhatTheReadmeSays(Map<String, String> environment) {
        ProcessBuilder run = maven.command(block("sh", "mvn -q"), application);
        run.environment().putAll(environment);
        try (ChildProcess shop = ChildProcess.start(run)) {
            shop.awaitReady(() -> shop.output().contains(block("text", "")));
            shop.terminate();
            assertThat(shop.output()).doesNotContain("Exception");
            return shop.output();
        }
    }

    private static String block(String language, String start) {
        return blocks.stream()
                .filter(block -> block.getInfo().equals(language))
                .map(block -> block.getLiteral().strip())
                .filter(code -> code.startsWith(start))
                .findFirst()
                .orElseThrow(() -> new AssertionError("The README has no " + language + " block '" + start + "...'"));
    }

    private static void finish(ProcessBuilder command) {
        try (ChildProcess process = ChildProcess.start(command)) {
            process.awaitSuccess(Duration.ofMinutes(10));
        }
    }
}
