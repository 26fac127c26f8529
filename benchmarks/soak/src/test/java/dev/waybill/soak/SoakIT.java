package dev.waybill.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The short form. Its runs overlap, since each spends most of its time waiting out faults. */
@Execution(CONCURRENT)
@Tag("extended")
class SoakIT {
    private static final int EVENTS = 30_000;
    private static final long SEED = 1;

    @ParameterizedTest
    @EnumSource
    void everyConfirmedEventIsHandledOrDead(Target target) throws Exception {
        Outcome outcome = run(target, Mode.PLAIN, Soak.PATIENCE);

        assertThat(outcome.stall()).isEmpty();
        assertThat(outcome.audit().lost()).isEmpty();
        assertThat(outcome.passed()).isTrue();
        assertThat(outcome.audit().confirmed()).isEqualTo(EVENTS);
        long doomedButExcused =
                outcome.audit().excused().stream().filter(Consumer::isDoomed).count();
        assertThat(outcome.audit().dead() + doomedButExcused).isEqualTo(EVENTS / Consumer.DOOMED_EVERY);
        assertThat(outcome.settings()
                        .openLedger()
                        .marked(Ledger.Mark.UNREPLICATED)
                        .isEmpty())
                .as("everything was replicated")
                .isEqualTo(target != Target.REDIS_SENTINEL);
        assertThat(outcome.strikes())
                .extracting(Outcome.Strike::kind)
                .containsExactlyInAnyOrderElementsOf(target.faults());
    }

    @Test
    void acknowledgingBeforeTheWorkLosesEvents() throws Exception {
        Outcome outcome = run(Target.REDIS_STREAMS, Mode.ACK_FIRST, Duration.ofSeconds(30));

        assertThat(outcome.stall()).isEmpty();
        assertThat(outcome.passed()).isFalse();
        Ledger ledger = outcome.settings().openLedger();
        assertThat(outcome.audit().lost())
                .isNotEmpty()
                .allMatch(event -> ledger.count(event, Ledger.Mark.DELIVERED) > 0, "reached a handler");
    }

    @ParameterizedTest
    @EnumSource(names = {"RABBITMQ", "NATS_JETSTREAM", "REDIS_STREAMS", "POSTGRES"})
    void noEventStartsBeforeItsPredecessorIsSettled(Target target) throws Exception {
        Outcome outcome = run(target, Mode.ORDERED, Soak.PATIENCE);

        assertThat(outcome.stall()).isEmpty();
        assertThat(outcome.audit().lost()).isEmpty();
        assertThat(outcome.audit().confirmed()).isEqualTo(EVENTS);
        assertThat(outcome.order().early()).isEmpty();
    }

    @Test
    void withOrderSwitchedOffEventsStartEarly() throws Exception {
        Outcome outcome = run(Target.REDIS_STREAMS, Mode.ORDER_OFF, Soak.PATIENCE);

        assertThat(outcome.audit().lost()).isEmpty();
        assertThat(outcome.order().early()).isNotEmpty();
        assertThat(outcome.order().overtaken()).isNotEmpty();
        assertThat(outcome.passed()).isFalse();
    }

    private static Outcome run(Target target, Mode mode, Duration patience) throws Exception {
        Outcome outcome = Run.of(new Settings(target, EVENTS, target.faults().size(), SEED, mode, patience));
        System.out.println(Report.details(outcome) + "\n" + Report.summary(List.of(outcome)));
        return outcome;
    }
}
