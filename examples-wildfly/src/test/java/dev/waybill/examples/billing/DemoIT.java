package dev.waybill.examples.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.broker.ChildProcess;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("extended")
class DemoIT {
    @Test
    void theDemoPasses() {
        ProcessBuilder script = new ProcessBuilder("../scripts/demo", "wildfly", "--no-build");
        script.environment().put("JAVA_HOME", System.getProperty("java.home"));
        try (ChildProcess demo = ChildProcess.start(script)) {
            assertThat(demo.awaitSuccess(Duration.ofMinutes(8))).contains("steps went as described");
        }
    }
}
