package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.enterprise.inject.se.SeContainerInitializer;
import java.net.URL;
import org.junit.jupiter.api.Test;

class ContainerTest {
    /** The build runs these tests once for each container, by swapping jars. */
    @Test
    void theContainerIsTheOneThatTheBuildMeant() {
        URL jar = SeContainerInitializer.newInstance()
                .getClass()
                .getProtectionDomain()
                .getCodeSource()
                .getLocation();

        assertThat(jar.toString()).contains(System.getProperty("expected.container", "weld-se-core-5"));
    }
}
