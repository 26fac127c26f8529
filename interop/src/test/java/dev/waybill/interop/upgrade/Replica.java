package dev.waybill.interop.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.broker.ChildProcess;
import java.util.List;
import java.util.Map;

/** A {@link Shop} in a process of its own. */
final class Replica implements AutoCloseable {
    private final ChildProcess process;
    private int commands;

    Replica(Release release, Map<String, String> settings) {
        ProcessBuilder java = new ProcessBuilder(
                ChildProcess.jdkTool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", Shop.class.getName());
        settings.forEach((key, value) -> java.command().add(key + "=" + value));
        java.environment().put("CLASSPATH", release.classPath());
        process = ChildProcess.start(java);
        awaitDone();
        assertThat(lines("core")
                        .get(0)
                        .contains(Release.FIRST_JARS.getFileName().toString()))
                .as("runs the first release")
                .isEqualTo(release == Release.FIRST);
    }

    /** Returns when the command has been carried out. */
    Replica run(String command) {
        process.tell(command);
        awaitDone();
        return this;
    }

    /** The rest of each line that it has printed with this first word. */
    List<String> lines(String word) {
        String start = "# " + word;
        return process.output()
                .lines()
                .filter(line -> line.startsWith(start))
                .map(line -> line.substring(start.length()).strip())
                .toList();
    }

    void stop() {
        process.tell("stop");
        process.awaitSuccess();
    }

    @Override
    public void close() {
        process.close();
    }

    private void awaitDone() {
        commands++;
        process.awaitReady(() -> lines("done").size() == commands);
    }
}
