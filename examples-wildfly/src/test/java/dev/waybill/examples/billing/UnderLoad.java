package dev.waybill.examples.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.broker.RabbitServer;
import java.io.IOException;
import java.util.List;

/** Stops the probe application while its handlers are busy. */
final class UnderLoad {
    static final int JOBS = 24;

    interface Stop {
        void run() throws Exception;
    }

    private UnderLoad() {}

    static Archive probe(String group, RabbitServer broker) throws IOException {
        return Archive.probe(group, broker.url(), "waybill.queue.probe.job.concurrency=4");
    }

    /** Returns the numbers of the jobs that committed. */
    static List<String> finishesRunningHandlers(AppServer server, String group, Stop stop) throws Exception {
        server.get("/" + group + "/slow/" + JOBS);
        server.awaitNotes(group, "began", 4);

        stop.run();

        List<String> committed = numbers(server.notes(group, "committed"));
        assertThat(committed)
                .as(server::output)
                .containsExactlyInAnyOrderElementsOf(server.notes(group, "began"))
                .hasSizeLessThan(JOBS);
        assertThat(server.notes(group, "failed")).isEmpty();
        assertThat(server.output().indexOf("PROBE " + group + " destroyed"))
                .isGreaterThan(server.output().lastIndexOf("PROBE " + group + " committed"));
        return committed;
    }

    static List<String> numbers(List<String> notes) {
        return notes.stream().map(note -> note.substring(0, note.indexOf(' '))).toList();
    }
}
