package dev.waybill.tck.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Consumers;
import dev.waybill.DeadLetters;
import dev.waybill.EventPattern;
import dev.waybill.Headers;
import dev.waybill.MessageClient;
import dev.waybill.MessagingException;
import dev.waybill.internal.memory.MemoryBroker;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.ChildProcess;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Goes past each limit of the core, in a JVM that has less memory than it is offered. */
class SmallHeapTest {
    private static final int MEBIBYTE = 1 << 20;

    record Tree(Tree child) {}

    @MessageClient
    interface Calls {
        @EventPattern(value = "bytes", content = "binary")
        CompletionStage<Void> bytes(byte[] body, Headers headers);

        @EventPattern("tree")
        CompletionStage<Void> tree(Tree tree);
    }

    @ApplicationScoped
    static class Handler {
        @EventPattern("tree")
        void tree(Tree tree) {}
    }

    @Test
    void eachRefusalNamesItsLimit() {
        try (ChildProcess process = ChildProcess.java(
                SmallHeapTest.class,
                List.of("-Xmx48m", "-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1"),
                List.of())) {
            assertThat(process.awaitSuccess())
                    .contains(
                            "sent body: The payload has 4194305 bytes, and waybill.client.bytes.max-buffered is 4194304",
                            "sent count: A message has at most 64 headers",
                            "sent size: The headers have 1048577 bytes, and the limit is 32768",
                            "too-large: The body has 1048577 bytes, and max-message-size is 1048576",
                            "too-large: It has 10000 headers",
                            "too-large: It has 1 headers of 1048577 bytes, and the limits are 256 and 65536",
                            "in flight: 300 of 300 were refused")
                    .containsPattern("sent nesting: .*nesting depth \\(201\\) exceeds the maximum allowed \\(200")
                    .containsPattern("invalid-payload: .*nesting depth passes the limit of 200");
        }
    }

    public static void main(String[] arguments) {
        try (Application application = Application.of(Handler.class, Calls.class)
                .config("waybill.transport.url", "memory:small")
                .config("waybill.group", "small")
                .config("waybill.consume", "*")
                .config("waybill.queue.autostart", false)
                .config("waybill.queue.max-message-size", "1MiB")
                .config("waybill.client.max-buffered", "4MiB")
                .config("waybill.client.publish-timeout", "10ms")
                .start()) {
            send(application.get(Calls.class));
            receive(application);
            flood(application.get(Calls.class));
        }
    }

    private static void send(Calls calls) {
        Tree deep = Stream.iterate(new Tree(null), Tree::new)
                .skip(100_000)
                .findFirst()
                .orElseThrow();
        Map.of(
                        "sent body", calls.bytes(new byte[4 * MEBIBYTE + 1], Headers.empty()),
                        "sent count", calls.bytes(new byte[0], Headers.of(headers(10_000))),
                        "sent size", calls.bytes(new byte[0], Headers.of("h", "x".repeat(MEBIBYTE))),
                        "sent nesting", calls.tree(deep))
                .forEach((limit, call) ->
                        System.out.println(limit + ": " + failureOf(call).getMessage()));
    }

    private static void receive(Application application) {
        MemoryBroker broker = MemoryBroker.named("small");
        broker.publish("tree", Map.of(), new byte[MEBIBYTE + 1]);
        broker.publish("tree", Map.of(), "{\"child\":".repeat(100_000).getBytes(UTF_8));
        broker.publish("tree", headers(10_000), "{}".getBytes(UTF_8));
        broker.publish("tree", Map.of("h", "x".repeat(MEBIBYTE)), "{}".getBytes(UTF_8));
        application.get(Consumers.class).create().drainOnce();
        application
                .get(DeadLetters.class)
                .list("tree", 10)
                .letters()
                .forEach(letter -> System.out.println(letter.reason() + ": " + letter.error()));
    }

    private static void flood(Calls calls) {
        MemoryBroker.named("small").setReachable(false);
        List<CompletionStage<Void>> sent = IntStream.range(0, 300)
                .mapToObj(i -> calls.bytes(new byte[MEBIBYTE / 2], Headers.empty()))
                .toList();
        System.out.println("in flight: "
                + sent.stream()
                        .filter(call -> failureOf(call) instanceof MessagingException)
                        .count() + " of 300 were refused");
    }

    private static Throwable failureOf(CompletionStage<Void> call) {
        return call.handle((result, failure) -> failure).toCompletableFuture().join();
    }

    private static Map<String, String> headers(int count) {
        return IntStream.range(0, count).boxed().collect(Collectors.toMap(i -> "h" + i, i -> "v"));
    }
}
