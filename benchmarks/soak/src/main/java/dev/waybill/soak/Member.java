package dev.waybill.soak;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.Objects.requireNonNull;

import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.TcpProxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The publisher or a consumer: a process that reaches each host of its URL through a proxy of its own. */
final class Member implements AutoCloseable {
    private static final List<String> FLAGS = List.of(
            "-Xmx256m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Djava.util.logging.SimpleFormatter.format=%1$tT.%1$tL %4$s %5$s%6$s%n");

    private final Class<?> main;
    private final List<TcpProxy> proxies;
    private final List<String> arguments;
    private final String name;
    private final Path log;
    // A paused process would not notice that its parent has gone.
    private final Thread atExit = new Thread(this::kill);
    private @Nullable ChildProcess process;

    Member(Class<?> main, int index, Settings settings, Broker broker) {
        this.main = main;
        proxies = broker.hosts().stream().map(host -> TcpProxy.to(host.port())).toList();
        arguments = List.of(
                settings.encode(), Service.hosts(proxies.stream().map(TcpProxy::port)), Integer.toString(index));
        name = main.getSimpleName() + index;
        log = settings.directory().resolve(name + ".log");
        Runtime.getRuntime().addShutdownHook(atExit);
    }

    synchronized void start() {
        process = ChildProcess.java(main, FLAGS, arguments);
    }

    synchronized void awaitStart() {
        ChildProcess starting = requireNonNull(process);
        starting.awaitReady(() -> starting.output().contains(Service.STARTED));
    }

    /** Ends it as {@code kill -9} does, and adds its output to its log. */
    synchronized void kill() {
        try (ChildProcess ending = process) {
            process = null;
            if (ending != null) {
                ending.kill();
                Files.writeString(log, ending.output(), CREATE, APPEND);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    synchronized void pause() {
        requireNonNull(process).pause();
    }

    synchronized void resume() {
        requireNonNull(process).resume();
    }

    /** Adds the stacks of its threads to its log, and says whether it could. That tells a hung client from a dead process. */
    synchronized String examine() {
        ChildProcess examined = process;
        if (examined == null || !examined.isAlive()) {
            return name + " has exited";
        }
        examined.dumpThreads();
        boolean answers =
                Watch.within(Duration.ofSeconds(10), () -> examined.output().contains("JNI global refs"));
        return name + (answers ? " runs" : " is frozen");
    }

    /** Drops all its traffic. */
    void cutOff() {
        proxies.forEach(TcpProxy::silence);
    }

    /** Leaves it only this host of its URL, until {@link #reconnect()}. */
    void confineTo(int host) {
        TcpProxy kept = proxies.get(host);
        kept.resume();
        proxies.stream().filter(proxy -> !proxy.equals(kept)).forEach(TcpProxy::refuse);
    }

    boolean isConnectedTo(int host) {
        return proxies.get(host).isInUse();
    }

    /** Lets new connections through. Those that were cut off stay open and silent. */
    void reconnect() {
        proxies.forEach(TcpProxy::resume);
    }

    void resetConnections() {
        proxies.forEach(TcpProxy::disconnect);
    }

    @Override
    public void close() {
        kill();
        proxies.forEach(TcpProxy::close);
        Runtime.getRuntime().removeShutdownHook(atExit);
    }
}
