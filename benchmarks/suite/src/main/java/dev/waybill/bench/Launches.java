package dev.waybill.bench;

import dev.waybill.bench.waybill.Generated;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The command lines of contenders. Paths are relative to the project's root. */
final class Launches {
    private static final Path CLASSES = Path.of("benchmarks/suite/target/classes");
    private static final String CONFIG = """
            waybill.transport.url=memory:
            waybill.group=bench
            waybill.consume=*
            waybill.client.timeout=30s
            waybill.queue.prefetch=2000
            server.host=127.0.0.1
            server.port=0
            """;

    private Launches() {}

    static List<String> main(Class<?> main, String job, Path scratch) throws IOException {
        if (job.equals("deploy") || job.equals("idle")) {
            Generated.compile(500, scratch);
        }
        return List.of(
                "-cp", System.getProperty("java.class.path") + File.pathSeparator + scratch, main.getName(), job);
    }

    static List<String> quarkus(Path scratch) {
        return List.of("-Djava.io.tmpdir=" + scratch, "-jar", "benchmarks/quarkus/target/quarkus-app/quarkus-run.jar");
    }

    static List<String> helidon(Path scratch) throws IOException {
        writeApplication(scratch);
        return List.of("-cp", scratch + File.pathSeparator + "examples-helidon/target/libs/*", "io.helidon.Main");
    }

    static List<String> wildFly(Path scratch) throws IOException {
        Path home = Path.of("examples-wildfly/target/wildfly").toAbsolutePath();
        Path war = scratch.resolve("deployments/bench.war");
        copy(home.resolve("standalone/configuration"), scratch.resolve("configuration"), name -> true);
        copy(Path.of("examples-wildfly/target/billing/WEB-INF/lib"), war.resolve("WEB-INF/lib"), name -> true);
        writeApplication(war.resolve("WEB-INF/classes"));
        Files.createFile(scratch.resolve("deployments/bench.war.dodeploy"));
        return List.of(
                "-jar",
                home.resolve("jboss-modules.jar").toString(),
                "-mp",
                home.resolve("modules").toString(),
                "org.jboss.as.standalone",
                "-Djboss.home.dir=" + home,
                "-Djboss.server.base.dir=" + scratch,
                "-Djboss.http.port=0",
                "-Djboss.https.port=0",
                "-Djboss.management.http.port=0");
    }

    private static void writeApplication(Path root) throws IOException {
        copy(CLASSES.resolve("dev/waybill/bench/measure"), root.resolve("dev/waybill/bench/measure"), name -> true);
        copy(
                CLASSES.resolve("dev/waybill/bench/waybill"),
                root.resolve("dev/waybill/bench/waybill"),
                Set.of("Orders.class", "Inside.class", "Handlers.class", "Handlers$Single.class")::contains);
        Path metadata = Files.createDirectories(root.resolve("META-INF"));
        Files.writeString(metadata.resolve("beans.xml"), "");
        Files.writeString(metadata.resolve("microprofile-config.properties"), CONFIG);
    }

    private static void copy(Path from, Path to, Predicate<String> wanted) throws IOException {
        Files.createDirectories(to);
        try (Stream<Path> files = Files.list(from)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (wanted.test(file.getFileName().toString())) {
                    Files.copy(file, to.resolve(file.getFileName()));
                }
            }
        }
    }
}
