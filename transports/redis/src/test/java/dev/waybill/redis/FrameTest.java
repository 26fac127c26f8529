package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Headers;
import java.util.List;
import org.junit.jupiter.api.Test;

class FrameTest {
    @Test
    void aMarkedBlockGivesHeadersAndTheRestIsTheBody() {
        RedisMessage message = Frame.decode("WAYBILL/1\nTenant:a:b%0A%250A\nbody:header\n\none\n\ntwo".getBytes(UTF_8));

        assertThat(message.header("TENANT")).isEqualTo("a:b\n%0A");
        assertThat(message.header("body")).isEqualTo("header");
        assertThat(message.header("ten")).isNull();
        assertThat(message.header("tenants")).isNull();
        assertThat(message.body()).asString(UTF_8).isEqualTo("one\n\ntwo");
    }

    @Test
    void anythingElseIsABarePayload() {
        for (String text :
                List.of("", "{}", "WAYBILL/1\n", "WAYBILL/1\na:b\n", "WAYBILL/1\nno colon\n\n", "WAYBILL/2\n\nx")) {
            RedisMessage message = Frame.decode(text.getBytes(UTF_8));

            assertThat(message.body()).asString(UTF_8).isEqualTo(text);
            assertThat(message.headers()).isEqualTo(Headers.empty());
        }
    }

    @Test
    void headersPastWhatIsKeptAreStillCounted() {
        RedisMessage many = Frame.decode(("WAYBILL/1\n" + "a:b\n".repeat(1_000_000) + "\nx").getBytes(UTF_8));
        RedisMessage large = Frame.decode(("WAYBILL/1\na:" + "b".repeat(1 << 20) + "\nc:d\n\nx").getBytes(UTF_8));

        assertThat(many.headerCount()).isEqualTo(1_000_000);
        assertThat(many.headerBytes()).isEqualTo(2_000_000);
        assertThat(large.headerBytes()).isEqualTo((1 << 20) + 3);
        assertThat(large.headers()).isEqualTo(Headers.of("c", "d"));
        assertThat(List.of(many.body(), large.body())).containsOnly(new byte[] {'x'});
    }
}
