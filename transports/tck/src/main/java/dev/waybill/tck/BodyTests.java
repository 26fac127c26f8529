package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import dev.waybill.spi.Wire;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Bodies arrive byte for byte. */
interface BodyTests {
    private static byte[] noise(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    @Test
    default void textArrivesUnchanged(Stage stage) {
        Replica replica = stage.service("billing", BodyHandler.class).start();
        String text = " Zo\u00eb\r\n\r\n\u6771\u4eac \0 \ud83d\udce6\n";

        stage.client(Bodies.class).text(text);

        Call call = replica.awaitCalls(1).get(0);
        assertThat(call.payload()).isEqualTo(text);
        assertThat(call.headers().header(Wire.CONTENT_TYPE)).startsWith("text/plain");
    }

    @Test
    default void everyByteValueArrivesUnchanged(Stage stage) {
        Replica replica = stage.service("billing", BodyHandler.class).start();
        byte[] bytes = new byte[256];
        IntStream.range(0, bytes.length).forEach(i -> bytes[i] = (byte) i);

        stage.client(Bodies.class).binary(bytes);

        Call call = replica.awaitCalls(1).get(0);
        assertThat(call.payload()).isEqualTo(bytes);
        assertThat(call.headers().header(Wire.CONTENT_TYPE)).isEqualTo("application/octet-stream");
    }

    @Test
    default void emptyTextAndEmptyBytesArePayloads(Stage stage) {
        Replica replica = stage.service("billing", BodyHandler.class).start();
        Bodies bodies = stage.client(Bodies.class);

        bodies.text("");
        bodies.binary(new byte[0]);

        assertThat(replica.awaitCalls(2)).extracting(Call::payload).containsExactly("", new byte[0]);
    }

    @Test
    default void aBodyNearTheBrokersLimitArrivesWhole(Stage stage) {
        Replica replica = stage.service("billing", BodyHandler.class).start();
        byte[] large = noise(stage.maxBodySize() - Bodies.ROOM_FOR_HEADERS);

        stage.client(Bodies.class).binary(large);

        byte[] received = (byte[]) replica.awaitCalls(1).get(0).payload();
        assertThat(Arrays.mismatch(received, large)).as("first differing byte").isEqualTo(-1);
    }

    @Test
    default void requestsAndRepliesCarryEmptyAndLargeBodies(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        stage.service("desk", EchoHandler.class).start();
        Echo echo = stage.client(Echo.class);
        byte[] large = noise(stage.maxBodySize() - Bodies.ROOM_FOR_HEADERS);

        assertThat(echo.echo(new byte[0])).isEmpty();
        assertThat(Arrays.mismatch(echo.echo(large), large))
                .as("first differing byte")
                .isEqualTo(-1);
    }

    @MessageClient
    interface Bodies {
        String PATTERN = "tck.bodies";
        int ROOM_FOR_HEADERS = 4096;

        @EventPattern(value = PATTERN, content = "text")
        void text(String text);

        @EventPattern(value = PATTERN, content = "binary")
        void binary(byte[] bytes);
    }

    @ApplicationScoped
    class BodyHandler {
        @EventPattern(value = Bodies.PATTERN, content = "text")
        void text(MessageContext<String> message, Journal journal) throws Exception {
            journal.handle(message);
        }

        @EventPattern(value = Bodies.PATTERN, content = "binary")
        void binary(MessageContext<byte[]> message, Journal journal) throws Exception {
            journal.handle(message);
        }
    }

    @MessageClient
    interface Echo {
        @MessagePattern(value = "tck.echo", content = "binary")
        byte[] echo(byte[] bytes);
    }

    @ApplicationScoped
    class EchoHandler {
        @MessagePattern(value = "tck.echo", content = "binary")
        byte[] echo(byte[] bytes) {
            return bytes;
        }
    }
}
