package dev.waybill.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The manual says that a transport needs only the public seam, so Waybill's own use nothing else. */
class SeamTest {
    @Test
    void noMessageTransportUsesAnInternalPackage() throws IOException {
        List<Path> sources;
        try (Stream<Path> files = Files.walk(Page.ROOT.resolve("transports"))) {
            sources = files.filter(
                            file -> file.toString().matches(".*/transports/(?!grpc/|tck/)[^/]+/src/main/.*\\.java"))
                    .toList();
        }

        assertThat(sources)
                .hasSizeGreaterThan(50)
                .allSatisfy(source -> assertThat(source).content(UTF_8).doesNotContain("dev.waybill.internal"));
    }

    @Test
    void theConsoleUsesAnInternalPackageOnlyToRegisterItsKeys() throws IOException {
        try (Stream<Path> files = Files.walk(Page.ROOT.resolve("extras/console/src/main/java"))) {
            assertThat(files.filter(file -> Files.isRegularFile(file) && !file.endsWith("ConsoleExtension.java")))
                    .hasSizeGreaterThan(10)
                    .allSatisfy(source -> assertThat(source).content(UTF_8).doesNotContain("dev.waybill.internal"));
        }
    }
}
