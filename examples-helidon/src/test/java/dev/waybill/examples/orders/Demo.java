package dev.waybill.examples.orders;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One run of {@code scripts/demo} on the packaged example. */
final class Demo implements AutoCloseable {
    private final Path log;
    private final Process process;

    Demo(Path scratch, Map<String, String> environment, String... arguments) throws IOException {
        log = Files.createTempFile(scratch, "demo", ".txt");
        ProcessBuilder builder = new ProcessBuilder("../scripts/demo", "--no-build");
        builder.command().addAll(List.of(arguments));
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("TMPDIR", scratch.toString());
        builder.environment().putAll(environment);
        process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    }

    String output() throws IOException {
        return Files.readString(log);
    }

    /** Waits for the end, and returns the output. */
    String expectExit(int status) throws IOException, InterruptedException {
        boolean ended = process.waitFor(4, TimeUnit.MINUTES);
        assertThat(ended).as("the demo ended:%n%s", output()).isTrue();
        assertThat(process.exitValue()).as("the exit status of:%n%s", output()).isEqualTo(status);
        return output();
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
    }
}
