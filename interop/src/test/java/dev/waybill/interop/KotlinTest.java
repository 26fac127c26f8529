package dev.waybill.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import dev.waybill.tck.app.Application;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Map;
import kotlin.Pair;
import org.junit.jupiter.api.Test;

/** {@code Pair} is a data class, which Jackson can make only with its Kotlin module. */
class KotlinTest {
    @ApplicationScoped
    static class Handler {
        @MessagePattern("swap")
        Pair<Long, String> swap(Pair<String, Long> pair) {
            return new Pair<>(pair.getSecond(), pair.getFirst());
        }
    }

    @MessageClient
    interface Calls {
        @MessagePattern("swap")
        Pair<Long, String> swap(Pair<String, Long> pair);

        @MessagePattern("swap")
        Pair<Long, String> swapAny(Map<String, Object> pair);
    }

    @Test
    void theModuleIsRegisteredWhereItIsOnTheClassPath() {
        try (Application application = Application.of(Handler.class, Calls.class)
                .config("waybill.transport.url", "memory:")
                .config("waybill.group", "shop")
                .config("waybill.consume", "*")
                .config("waybill.client.timeout", "30s")
                .start()) {
            Calls calls = application.get(Calls.class);

            assertThat(calls.swap(new Pair<>("a", 7L))).isEqualTo(new Pair<>(7L, "a"));
            assertThat(calls.swapAny(Map.of("First", "a", "Second", "7"))).isEqualTo(new Pair<>(7L, "a"));
        }
    }
}
