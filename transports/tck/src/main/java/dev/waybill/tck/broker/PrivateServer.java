package dev.waybill.tck.broker;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A server process that belongs to one test run, with a temporary directory and a loopback port that it keeps across
 * restarts. Closing it, or the JVM's exit, kills its processes and deletes its files.
 */
public abstract class PrivateServer implements AutoCloseable {
    private final Path directory;
    private final int port = Loopback.freePort();
    private final List<ChildProcess> children = new CopyOnWriteArrayList<>();
    private final AtomicInteger launches = new AtomicInteger();
    private final Thread atExit = new Thread(this::destroy, "private-server-cleanup");
    private volatile @Nullable ChildProcess server;

    /** A server that is not yet started. The name goes into that of its directory. */
    protected PrivateServer(String name) {
        directory = Scratch.directory(name);
        Runtime.getRuntime().addShutdownHook(atExit);
    }

    /** Prepares one start, and returns the command whose process is the server itself, not a launcher that exits. */
    protected abstract ProcessBuilder command();

    /** Whether clients can use the server. By default, whether its port accepts connections. */
    protected boolean isReady() {
        return Loopback.accepts(port);
    }

    /** The port for clients, on {@link Loopback#HOST}. */
    public final int port() {
        return port;
    }

    /** The directory for configuration and logs. */
    public final Path directory() {
        return directory;
    }

    /** Where the server must keep its data. It does not exist before the first start. */
    protected final Path storage() {
        return directory.resolve("storage");
    }

    /** Starts the server on the storage it had, unless it is running, and returns when it is ready. */
    public final synchronized void start() {
        ChildProcess running = server;
        if (running == null || !running.isAlive()) {
            ChildProcess started = launch(command());
            server = started;
            started.awaitReady(this::isReady);
        }
    }

    /** Ends the server as {@code kill -9} does, if it is running, and returns when it is gone. */
    public final synchronized void kill() {
        ChildProcess running = server;
        if (running != null) {
            running.kill();
        }
    }

    /** Sends the running server SIGTERM, and returns when it has ended. */
    public final synchronized void terminate() {
        requireNonNull(server).terminate();
    }

    /** Freezes the running server with SIGSTOP. Its connections stay open, and it answers nothing. */
    public final synchronized void pause() {
        requireNonNull(server).pause();
    }

    /** Lets the server go on after a {@link #pause()}. */
    public final synchronized void resume() {
        requireNonNull(server).resume();
    }

    /** The running server's process id. */
    public final long pid() {
        return requireNonNull(server).pid();
    }

    /** Kills the server if it is running, and starts it on the storage it had. */
    public final synchronized void restart() {
        kill();
        start();
    }

    /** Kills the server if it is running, and starts it with no data. */
    public final synchronized void restartEmpty() {
        kill();
        Scratch.deleteTree(storage());
        start();
    }

    /** What the server has printed since its last start. */
    public final String output() {
        ChildProcess last = server;
        return last == null ? "" : last.output();
    }

    @Override
    public final void close() {
        destroy();
        Runtime.getRuntime().removeShutdownHook(atExit);
    }

    /** Runs a tool to its end and returns its output. Throws, quoting the output, if it fails. */
    protected final String run(ProcessBuilder tool) {
        return launch(tool).awaitSuccess();
    }

    /** Starts a process that the server needs, and that lives through restarts. */
    protected final void startCompanion(ProcessBuilder companion, BooleanSupplier ready) {
        launch(companion).awaitReady(ready);
    }

    /**
     * The first executable of this name: in a folder at the front of the PATH, else in the given directories, else on
     * the rest of the PATH. The front ends at the first of the system's folders, where a package may have put a wrapper
     * or an older release.
     *
     * @throws IllegalStateException naming the system package to install, if there is none
     */
    protected static Path executable(String name, String systemPackage, String... directories) {
        return searchOrder(System.getenv().getOrDefault("PATH", ""), directories).stream()
                .map(candidate -> Path.of(candidate, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("These tests need " + name + ", which is neither in "
                        + List.of(directories) + " nor on the PATH. Install the package " + systemPackage));
    }

    static List<String> searchOrder(String path, String... directories) {
        List<String> folders = List.of(path.split(File.pathSeparator));
        Stream<String> front = folders.stream().takeWhile(folder -> !folder.matches("(/usr(/local)?)?/s?bin/?"));
        return Stream.of(front, Stream.of(directories), folders.stream())
                .flatMap(part -> part)
                .distinct()
                .toList();
    }

    private ChildProcess launch(ProcessBuilder builder) {
        Path log = directory.resolve("process-" + launches.incrementAndGet() + ".log");
        ChildProcess child = new ChildProcess(builder.directory(directory.toFile()), log);
        children.add(child);
        return child;
    }

    // Takes no lock, since the JVM may exit while a start is waiting.
    private void destroy() {
        children.forEach(ChildProcess::kill);
        Scratch.deleteTree(directory);
    }
}
