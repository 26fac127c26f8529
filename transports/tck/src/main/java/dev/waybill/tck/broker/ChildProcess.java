package dev.waybill.tck.broker;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** A process whose output goes to a file, and into the message of every failure. */
final class ChildProcess {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int QUOTED_CHARACTERS = 4000;

    private final List<String> command;
    private final Path log;
    private final Process process;

    ChildProcess(ProcessBuilder builder, Path log) {
        this.command = List.copyOf(builder.command());
        this.log = log;
        try {
            this.process = builder.redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot run " + command, e);
        }
    }

    String output() {
        return Scratch.read(log);
    }

    boolean isAlive() {
        return process.isAlive();
    }

    void awaitReady(BooleanSupplier ready) {
        try {
            Awaitility.await()
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .pollInterval(Duration.ofMillis(50))
                    .atMost(PATIENCE)
                    .until(() -> !process.isAlive() || ready.getAsBoolean());
        } catch (ConditionTimeoutException e) {
            kill();
            throw failure("was not ready within " + PATIENCE);
        }
        if (!process.isAlive()) {
            throw failure("exited with status " + process.exitValue() + " before it was ready");
        }
    }

    /** Returns the output. */
    String awaitSuccess() {
        try {
            if (!process.waitFor(PATIENCE.toSeconds(), SECONDS)) {
                kill();
                throw failure("did not end within " + PATIENCE);
            }
        } catch (InterruptedException e) {
            kill();
            Thread.currentThread().interrupt();
            throw failure("was interrupted");
        }
        if (process.exitValue() != 0) {
            throw failure("exited with status " + process.exitValue());
        }
        return output();
    }

    void kill() {
        // Listed first, because orphans are no longer descendants; killed last, so that the parent cannot react.
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    private IllegalStateException failure(String what) {
        String output = output();
        return new IllegalStateException(command + " " + what + ". Its output ends:\n"
                + output.substring(Math.max(0, output.length() - QUOTED_CHARACTERS)));
    }
}
