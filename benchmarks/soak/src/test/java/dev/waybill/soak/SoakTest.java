package dev.waybill.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SoakTest {
    @Test
    void byDefaultEveryTargetMovesAMillionEvents() {
        assertThat(Soak.parse())
                .allMatch(run -> run.events() == 1_000_000 && run.mode() == Mode.PLAIN)
                .extracting(Settings::target)
                .containsExactly(Target.values());
    }

    @Test
    void optionsReachTheChildProcesses() {
        assertThat(Soak.parse("--seed=-7", "rabbitmq-cluster", "--events=50000", "--faults=8", "--ack-first"))
                .map(run -> Settings.decode(run.encode()))
                .containsExactly(new Settings(Target.RABBITMQ_CLUSTER, 50_000, 8, -7, Mode.ACK_FIRST, Soak.PATIENCE));
    }

    @ParameterizedTest
    @CsvSource({"kafka, redis-streams", "--events=many, --events=N", "--events=10, 27000", "--faults=2, each kind"})
    void aBadArgumentIsRefusedWithItsFix(String argument, String fix) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Soak.parse(argument))
                .withMessageContaining(fix);
    }

    @ParameterizedTest
    @EnumSource
    void aSeedFixesAPlanThatHasEveryFaultOfItsTarget(Target target) {
        for (long seed = 0; seed < 100; seed++) {
            assertThat(Fault.plan(target.faults(), seed, 9))
                    .hasSize(9)
                    .isEqualTo(Fault.plan(target.faults(), seed, 9))
                    .isNotEqualTo(Fault.plan(target.faults(), seed + 1, 9))
                    .extracting(Fault::kind)
                    .hasSameElementsAs(target.faults());
        }
    }

    @Test
    void everyKindOfFaultStrikesSomeTarget() {
        assertThat(List.of(Target.values())).flatMap(Target::faults).contains(Fault.Kind.values());
    }
}
