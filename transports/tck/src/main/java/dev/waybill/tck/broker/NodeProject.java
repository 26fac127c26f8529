package dev.waybill.tck.broker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A copy of the module's {@code src/test/node}, with its npm packages installed. */
public final class NodeProject {
    private final Path directory;

    private NodeProject(Path directory) {
        this.directory = directory;
    }

    /** Copies the project into a directory, and installs its packages without running their scripts. */
    public static NodeProject install(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(Path.of("src/test/node"))) {
            for (Path file : files.toList()) {
                Files.copy(file, directory.resolve(file.getFileName()));
            }
        }
        NodeProject project = new NodeProject(directory);
        project.exec(List.of("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"));
        return project;
    }

    /** Runs a script and returns its output. */
    public String run(String... scriptAndArguments) {
        return exec(
                Stream.concat(Stream.of("node"), Stream.of(scriptAndArguments)).toList());
    }

    private String exec(List<String> command) {
        try (ChildProcess process = ChildProcess.start(new ProcessBuilder(command).directory(directory.toFile()))) {
            return process.awaitSuccess(Duration.ofMinutes(5));
        }
    }
}
