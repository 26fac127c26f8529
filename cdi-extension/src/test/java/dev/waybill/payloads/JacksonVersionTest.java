package dev.waybill.payloads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.Version;
import com.fasterxml.jackson.databind.cfg.PackageVersion;
import dev.waybill.internal.json.JacksonVersion;
import org.junit.jupiter.api.Test;

class JacksonVersionTest {
    private static Version minor(int minor) {
        return new Version(2, minor, 1, null, "", "");
    }

    @Test
    void theJacksonOfThisRunIsATestedOneAndUsesTheClassesThatTheRulesRecognise() {
        assertThat(PackageVersion.VERSION.getMinorVersion())
                .isIn(JacksonVersion.OLDEST_MINOR, JacksonVersion.NEWEST_TESTED_MINOR);
        assertThat(JacksonVersion.behavesAsExpected()).isTrue();
    }

    @Test
    void anOlderReleaseIsRefusedByName() {
        assertThatThrownBy(() -> JacksonVersion.check(minor(17), () -> true))
                .hasMessageContainingAll("2.17.1", "from 2.18");
    }

    @Test
    void aNewerReleaseIsUsedOnlyIfItStillBehaves() {
        assertThatCode(() -> JacksonVersion.check(minor(99), () -> true)).doesNotThrowAnyException();
        assertThatThrownBy(() -> JacksonVersion.check(minor(99), () -> false)).hasMessageContaining("2.99.1");
    }
}
