package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.MessagingException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BackgroundTasksTest {
    private final BackgroundTasks tasks = new BackgroundTasks(Thread::new);

    @AfterEach
    void shutdown() {
        tasks.shutdown();
    }

    @Test
    void anErrorInATaskIsNoticed() {
        tasks.runAndWait(Rig.PATIENCE, () -> {
            throw new InternalError("injected");
        });

        assertThat(tasks.hasCrashed()).isTrue();
    }

    @Test
    void aRefusalByTheBrokerGoesToTheCallerAndIsNoCrash() {
        MessagingException refusal = new MessagingException("refused");

        assertThatThrownBy(() -> tasks.runAndWait(Rig.PATIENCE, () -> {
                    throw refusal;
                }))
                .isSameAs(refusal);
        assertThat(tasks.hasCrashed()).isFalse();
    }
}
