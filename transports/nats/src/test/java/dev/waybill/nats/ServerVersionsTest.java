package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.waybill.MessagingException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerVersionsTest {
    @ParameterizedTest
    @CsvSource({
        "2.2.20, true",
        "2.9.2, true",
        "2.9.10, true",
        "2.9.15, true",
        "2.9.16, false",
        "2.10.0-RC.1, false",
        "3.0.0, false"
    })
    void versionsCompareByNumber(String version, boolean refused) {
        assertThat(catchThrowable(() -> ServerVersions.refuseIfLossy(version)) instanceof MessagingException)
                .isEqualTo(refused);
    }
}
