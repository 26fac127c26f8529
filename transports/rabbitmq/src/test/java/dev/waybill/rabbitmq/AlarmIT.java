package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetters;
import dev.waybill.EventPattern;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.tck.app.Application;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Collections;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Under an alarm the broker stores no copy, but it still delivers and takes acknowledgements. */
@Tag("extended")
class AlarmIT {
    private static final int EVENTS = 5000;

    @RegisterExtension
    final Rig rig = new Rig();

    @AfterEach
    void clearAlarm() {
        rig.server.ctl("set_vm_memory_high_watermark", "0.4");
    }

    @Test
    void aBacklogIsConsumedPastMoreFailuresThanThePrefetchAndNothingIsLost() throws Exception {
        Runs runs = new Runs();
        Application.Builder application = rig.application(Flaky.class).instance(Runs.class, runs);
        rig.start(application).close();
        String queue = rig.group + ".flaky";
        rig.bare.fill(queue, EVENTS);
        rig.server.ctl("set_vm_memory_high_watermark", "0");

        Application running = rig.start(application);

        Rig.eventually().untilAsserted(() -> assertThat(runs.done.size()).isEqualTo(EVENTS / 10 * 9));
        clearAlarm();
        Rig.eventually().untilAsserted(() -> assertThat(runs.done.size()).isEqualTo(EVENTS - 1));
        Rig.eventually().until(() -> running.get(DeadLetters.class).count("flaky") == 1);
        assertThat(runs.done).doesNotHaveDuplicates();
    }

    @Test
    void deadLettersCanBeListedAgainAndAgain() throws Exception {
        DeadLetterStore store = rig.open(rig.queue()).deadLetters(rig.queue());
        rig.bare.fill(rig.dead, 5);
        rig.server.ctl("set_vm_memory_high_watermark", "0");

        assertThat(CompletableFuture.supplyAsync(
                        () -> Stream.generate(
                                        () -> store.list(null, 10).letters().size())
                                .limit(6)
                                .toList(),
                        task -> new Thread(task).start()))
                .succeedsWithin(Rig.PATIENCE)
                .isEqualTo(Collections.nCopies(6, 5));
    }

    static final class Runs {
        final Set<Integer> failed = ConcurrentHashMap.newKeySet();
        final Queue<Integer> done = new ConcurrentLinkedQueue<>();
    }

    @ApplicationScoped
    static class Flaky {
        @EventPattern("flaky")
        void run(Integer number, Runs runs) {
            if (number == 0 || (number % 10 == 0 && runs.failed.add(number))) {
                throw new IllegalStateException("Not yet");
            }
            runs.done.add(number);
        }
    }
}
