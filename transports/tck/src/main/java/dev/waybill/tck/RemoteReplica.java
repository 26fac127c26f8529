package dev.waybill.tck;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Consumers;
import dev.waybill.DeadLetters;
import dev.waybill.EventPattern;
import dev.waybill.PermanentFailure;
import dev.waybill.Undeliverable;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.ChildProcess;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/** A replica in a JVM of its own, which prints what it does and can really crash. */
final class RemoteReplica {
    static final String POISON = "poison";
    static final String BLOCKING = "blocking";

    private static final List<String> JVM_FLAGS = List.of("-Xmx64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
    private static final String HANDLED = "handled ";
    private static final String SAID = "said ";
    private static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in, UTF_8));

    /** What the replica does once it has started. */
    enum Job {
        /** Consumes until it is killed. */
        SERVE,
        /** Consumes. At each line of input it fills its heap for a while, frees it, and says when it is ready again. */
        SERVE_THROUGH_A_FULL_HEAP,
        /** Answers each request with a large reply, until it is killed. */
        ANSWER,
        /** Waits for a line of input, and then drains once. Its first event waits for another line. */
        DRAIN,
        /** Rejects all events, replays them, and handles them. */
        REJECT_AND_REPLAY
    }

    private final ChildProcess process;

    RemoteReplica(Map<String, String> config, Job job) {
        List<String> arguments = new ArrayList<>(List.of(job.name()));
        config.forEach((key, value) -> arguments.add(key + "=" + value));
        List<String> flags = new ArrayList<>(JVM_FLAGS);
        if (job != Job.SERVE_THROUGH_A_FULL_HEAP) {
            flags.add("-XX:+ExitOnOutOfMemoryError");
        }
        process = ChildProcess.java(RemoteReplica.class, flags, arguments);
    }

    ChildProcess process() {
        return process;
    }

    /** The notes that it began to handle, without their padding. */
    List<String> handled() {
        return lines(HANDLED);
    }

    List<String> said() {
        return lines(SAID);
    }

    void awaitSaid(String word) {
        process.awaitReady(() -> said().contains(word));
    }

    private List<String> lines(String prefix) {
        return process.output()
                .lines()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .toList();
    }

    public static void main(String[] arguments) throws Exception {
        Job job = Job.valueOf(arguments[0]);
        LogCapture log = new LogCapture();
        log.mute();
        Application.Builder builder = Application.of(job == Job.ANSWER ? Downloads.Handler.class : Handler.class);
        Stream.of(arguments).skip(1).map(pair -> pair.split("=", 2)).forEach(pair -> builder.config(pair[0], pair[1]));
        Application application = builder.start();
        Consumers consumers = application.get(Consumers.class);
        say("started");
        if (job == Job.SERVE || job == Job.ANSWER) {
            // The input ends with the test's JVM, so this one never outlives it.
            System.in.transferTo(OutputStream.nullOutputStream());
        } else if (job == Job.SERVE_THROUGH_A_FULL_HEAP) {
            while (INPUT.readLine() != null) {
                HeapFiller.fillFor(Duration.ofSeconds(2));
                say("freed");
                Patience.await().forever().until(application::isReady);
                say("ready");
            }
        } else if (job == Job.DRAIN) {
            INPUT.readLine();
            Handler.pausing = true;
            say(consumers.create().drainOnce(DrainTests.AMPLE).empty());
        } else {
            Handler.rejecting = true;
            say(consumers.create().drainOnce(DrainTests.AMPLE).deadLettered());
            Handler.rejecting = false;
            say(application.get(DeadLetters.class).replayAll(Notes.PATTERN));
            say(application.get(DeadLetters.class).count(Notes.PATTERN));
            say(consumers.create().drainOnce(DrainTests.AMPLE).delivered());
        }
        application.close();
        log.close();
    }

    private static void say(Object what) {
        System.out.println(SAID + what);
    }

    @ApplicationScoped
    static class Handler {
        private static volatile boolean rejecting;
        private static volatile boolean pausing;

        /** A lossy transport deploys only with such an observer. */
        void lost(@Observes Undeliverable event) {
            say("undeliverable");
        }

        @EventPattern(Notes.PATTERN)
        void on(Note note) throws InterruptedException, IOException {
            String text = note.text().strip();
            if (rejecting) {
                throw new PermanentFailure("rejected on purpose");
            }
            System.out.println(HANDLED + text);
            if (text.equals(POISON)) {
                Runtime.getRuntime().halt(1);
            } else if (text.equals(BLOCKING)) {
                say(BLOCKING);
                new CountDownLatch(1).await();
            } else if (pausing) {
                pausing = false;
                INPUT.readLine();
            }
        }
    }
}
