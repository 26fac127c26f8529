package dev.waybill.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.broker.NodeProject;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A test, and no step of the build, so that building needs no Node. */
@Tag("extended")
class PageStyleIT {
    @Test
    void theScriptsAndTheStyleSheetAreFormattedAndPassTheLinter(@TempDir Path project) throws IOException {
        String module = Path.of("").toAbsolutePath().toString();

        String output = NodeProject.install(project)
                .run(
                        "node_modules/@biomejs/biome/bin/biome",
                        "ci",
                        "--colors=off",
                        "--error-on-warnings",
                        "--config-path=" + module,
                        module);

        assertThat(output).containsPattern("Checked \\d\\d+ files");
    }
}
