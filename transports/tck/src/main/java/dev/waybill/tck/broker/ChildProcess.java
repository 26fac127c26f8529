package dev.waybill.tck.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** A process whose output goes to a file, and into the message of every failure. */
public final class ChildProcess implements AutoCloseable {
    // On two busy cores, RabbitMQ takes over two minutes to boot.
    private static final Duration PATIENCE = Duration.ofMinutes(5);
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

    /** Runs a main class in a JVM like this one, with this class path. */
    public static ChildProcess java(Class<?> main, List<String> flags, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(jdkTool("java")));
        command.addAll(flags);
        command.add(main.getName());
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return start(builder);
    }

    /** The path of one of this JDK's programs. */
    public static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** Starts a process, which its caller closes. */
    public static ChildProcess start(ProcessBuilder builder) {
        return new ChildProcess(builder, Scratch.file("process"));
    }

    /** All that it has printed. */
    public String output() {
        return Scratch.read(log);
    }

    /** Gives it a line of input. */
    public void tell(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Kills it and deletes its output. */
    @Override
    public void close() {
        kill();
        Scratch.deleteTree(log);
    }

    /** False once it has exited. */
    public boolean isAlive() {
        return process.isAlive();
    }

    /** Waits for the condition, and fails if the process exits first. */
    public void awaitReady(BooleanSupplier ready) {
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
    public String awaitSuccess() {
        return awaitSuccess(PATIENCE);
    }

    /** Returns the output. */
    public String awaitSuccess(Duration limit) {
        try {
            if (!process.waitFor(limit.toSeconds(), SECONDS)) {
                kill();
                throw failure("did not end within " + limit);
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

    /** Sends it SIGTERM, and fails unless it then ends. */
    public void terminate() {
        // Through the handle, since Process.destroy also closes its input.
        process.toHandle().destroy();
        try {
            process.onExit().orTimeout(PATIENCE.toSeconds(), SECONDS).join();
        } catch (CompletionException e) {
            kill();
            throw failure("ignored SIGTERM for " + PATIENCE);
        }
    }

    /** Freezes it and its descendants with SIGSTOP. Their sockets stay open, and answer nothing. */
    public void pause() {
        // The parent first, so that it starts no child that the list would miss.
        signal("STOP", Stream.of(process.toHandle()));
        signal("STOP", descendants());
    }

    /** Lets it and its descendants go on after a {@link #pause()}. */
    public void resume() {
        signal("CONT", Stream.concat(descendants(), Stream.of(process.toHandle())));
    }

    /** Makes a JVM print the stacks of its threads to its output. */
    public void dumpThreads() {
        signal("QUIT", Stream.of(process.toHandle()).filter(ProcessHandle::isAlive));
    }

    long pid() {
        return process.pid();
    }

    /** Ends it and its descendants as {@code kill -9} does, and returns when they are gone. */
    public void kill() {
        // Listed first, because orphans are no longer descendants; killed last, so that the parent cannot react.
        List<ProcessHandle> descendants = descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
        // PostgreSQL refuses to start while a process of its last run is left. An orphan that nobody reaps counts as
        // alive for ever, but no longer has a command.
        while (descendants.stream()
                .anyMatch(child -> child.isAlive() && child.info().command().isPresent())) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    /** The JDK looks them up by process id alone, and that of a process which has exited may now be a stranger's. */
    private Stream<ProcessHandle> descendants() {
        return process.isAlive() ? process.descendants() : Stream.empty();
    }

    /** Java cannot send these signals. A process that has ended since it was listed is no failure. */
    private static void signal(String name, Stream<ProcessHandle> receivers) {
        List<String> kill =
                new ArrayList<>(List.of("sh", "-c", "for id; do kill -s $0 $id || ! kill -0 $id || exit; done", name));
        receivers.forEach(receiver -> kill.add(Long.toString(receiver.pid())));
        try (ChildProcess shell = start(new ProcessBuilder(kill))) {
            shell.awaitSuccess();
        }
    }

    private IllegalStateException failure(String what) {
        String output = output();
        return new IllegalStateException(command + " " + what + ". Its output ends:\n"
                + output.substring(Math.max(0, output.length() - QUOTED_CHARACTERS)));
    }
}
