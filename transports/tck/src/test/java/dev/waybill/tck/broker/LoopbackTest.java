package dev.waybill.tck.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LoopbackTest {
    public static void main(String[] arguments) {
        System.out.println("reserved: " + Loopback.reserve(Integer.parseInt(arguments[0])));
    }

    @Test
    void aPortIsNotGivenAgainHereOrInAnotherJvmThoughNothingListensOnIt() {
        int port = Loopback.freePort();

        assertThat(Loopback.reserve(port)).isFalse();
        try (ChildProcess other = ChildProcess.java(LoopbackTest.class, List.of(), List.of(Integer.toString(port)))) {
            assertThat(other.awaitSuccess()).contains("reserved: false");
        }
    }
}
