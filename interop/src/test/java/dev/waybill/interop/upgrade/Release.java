package dev.waybill.interop.upgrade;

import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A build of Waybill that a replica can run on. */
enum Release {
    FIRST,
    TODAY;

    private static final String FIRST_COMMIT = "3b7e88708a3efa49e1533823e11a082f4433126a";
    private static final Path CHECKOUT = Path.of("target", "first-release").toAbsolutePath();
    static final Path FIRST_JARS = Path.of("target", FIRST_COMMIT).toAbsolutePath();

    /** Builds the first release from the repository's history, which a shallow clone lacks. It installs nothing. */
    static void buildFirst() throws IOException {
        if (Files.exists(FIRST_JARS)) {
            return;
        }
        Scratch.deleteTree(CHECKOUT);
        Files.createDirectories(CHECKOUT);
        run(Path.of(".."), "git", "archive", "--output=" + CHECKOUT.resolve("source.tar"), FIRST_COMMIT);
        run(CHECKOUT, "tar", "-xf", "source.tar");
        // The soak's module gathers every transport with its libraries in one folder.
        run(
                CHECKOUT,
                Path.of(System.getProperty("outer.maven"), "bin", "mvn").toString(),
                "--batch-mode",
                "--quiet",
                "-Dmaven.repo.local=" + System.getProperty("outer.repository"),
                "-Dquick",
                "-Dmaven.test.skip",
                "--projects=benchmarks/soak",
                "--also-make",
                "package");
        Files.move(CHECKOUT.resolve("benchmarks/soak/target/libs"), FIRST_JARS);
        Scratch.deleteTree(CHECKOUT);
    }

    String classPath() {
        return this == TODAY
                ? System.getProperty("java.class.path")
                : Path.of("target", "test-classes").toAbsolutePath() + File.pathSeparator + FIRST_JARS.resolve("*");
    }

    private static void run(Path directory, String... command) {
        ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("MAVEN_"));
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        try (ChildProcess process = ChildProcess.start(builder)) {
            process.awaitSuccess(Duration.ofMinutes(10));
        }
    }
}
