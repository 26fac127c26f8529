package dev.waybill.docs;

import dev.waybill.tck.broker.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Maven with a local repository that holds nothing of Waybill. Other artifacts stay there between runs, and come from
 * the outer build's repository where that has them. It serves releases only, so no installed Waybill gets through.
 */
final class NewcomersMaven {
    private static final String SETTINGS = """
            <settings>
              <profiles>
                <profile>
                  <id>outer</id>
                  <repositories><repository>%1$s</repository></repositories>
                  <pluginRepositories><pluginRepository>%1$s</pluginRepository></pluginRepositories>
                </profile>
              </profiles>
              <activeProfiles><activeProfile>outer</activeProfile></activeProfiles>
            </settings>
            """;
    private static final String OUTER = """
            <id>outer</id>
            <url>%s</url>
            <releases><checksumPolicy>ignore</checksumPolicy></releases>
            <snapshots><enabled>false</enabled></snapshots>
            """;

    private final Path home = Path.of("target", "newcomer").toAbsolutePath();
    private final Path repository = home.resolve("repository");
    private final Path settings = home.resolve("settings.xml");

    NewcomersMaven() throws IOException {
        Scratch.deleteTree(installed());
        Files.createDirectories(home);
        String outer =
                OUTER.formatted(Path.of(System.getProperty("outer.repository")).toUri());
        Files.writeString(settings, SETTINGS.formatted(outer));
    }

    /** Where Waybill's artifacts go. */
    Path installed() {
        return repository.resolve("dev/waybill");
    }

    /** A {@code mvn} command as a page gives it, to be run with this JDK. */
    ProcessBuilder command(String line, Path directory) {
        List<String> words = List.of(line.replaceFirst("#.*", "").strip().split(" +"));
        // As the global settings, so that the user's own mirrors and proxies still apply.
        ProcessBuilder maven = new ProcessBuilder(
                Path.of(System.getProperty("outer.maven"), "bin", words.get(0)).toString(),
                "--batch-mode",
                "--no-transfer-progress",
                "--global-settings=" + settings,
                "-Dmaven.repo.local=" + repository);
        maven.command().addAll(words.subList(1, words.size()));
        maven.environment().keySet().removeIf(name -> name.matches("(MAVEN|WAYBILL)_.*"));
        maven.environment().put("JAVA_HOME", System.getProperty("java.home"));
        maven.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        return maven.directory(directory.toFile());
    }
}
