package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class VacancyTest {
    private static final Duration STEP = Duration.ofMillis(500);
    private static final Duration TIMEOUT = Duration.ofSeconds(3);
    private static final Duration NEVER = Duration.ofMinutes(5);

    private long now;
    private final Vacancy before43 = new Vacancy(Duration.ZERO, () -> now);
    private final Vacancy from43 = new Vacancy(TIMEOUT, () -> now);

    @Test
    void aQueueThatShowsMessagesAndNoConsumerIsVacantAtOnce() {
        assertThat(timeUntilVacant(from43, 5, 0, true)).isZero();
    }

    @Test
    void anEmptyReadingIsBelievedAtOnceOnlyAfterACleanStop() {
        assertThat(timeUntilVacant(before43, 0, 0, false)).isZero();
        assertThat(timeUntilVacant(before43, 0, 0, true)).isEqualTo(Vacancy.ELECTION);
    }

    @Test
    void aLiveConsumerKeepsAllOthersOut() {
        assertThat(timeUntilVacant(from43, 5, 1, false)).isEqualTo(NEVER);
    }

    @Test
    void aLostNodesConsumersAreWaitedOutUnlessTheBrokerLeavesThemTheirMessages() {
        assertThat(timeUntilVacant(from43, 5, 2, true)).isEqualTo(TIMEOUT.plus(Vacancy.MARGIN));
        assertThat(timeUntilVacant(before43, 5, 1, true)).isEqualTo(Vacancy.MARGIN);
        assertThat(before43.sawKeptMessages()).isFalse();
        assertThat(timeUntilVacant(before43, 5, 2, true)).isEqualTo(NEVER);
        assertThat(before43.sawKeptMessages()).isTrue();
        assertThat(from43.sawKeptMessages()).isFalse();
    }

    @Test
    void theWaitBeginsAgainWithAnotherCountOrAfterAPause() {
        Duration whole = timeUntilVacant(from43, 5, 1, true);

        assertThat(timeUntilVacant(from43, 5, 1, true)).isZero();
        assertThat(timeUntilVacant(from43, 5, 2, true)).isEqualTo(whole);
        now += Vacancy.UNWATCHED.plus(STEP).toNanos();
        assertThat(timeUntilVacant(from43, 5, 2, true)).isEqualTo(whole);
    }

    private Duration timeUntilVacant(Vacancy vacancy, int messages, int consumers, boolean ownerIsLost) {
        AMQP.Queue.DeclareOk counts = new AMQP.Queue.DeclareOk.Builder()
                .queue("orders")
                .messageCount(messages)
                .consumerCount(consumers)
                .build();
        long start = now;
        while (now - start < NEVER.toNanos() && !vacancy.isShownBy(counts, () -> ownerIsLost, () -> ownerIsLost)) {
            now += STEP.toNanos();
        }
        return Duration.ofNanos(now - start);
    }
}
