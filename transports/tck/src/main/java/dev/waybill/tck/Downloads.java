package dev.waybill.tck;

import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** A small request with a large reply. Bytes cost next to nothing to make, so its handler outruns any broker. */
@MessageClient
interface Downloads {
    String PATTERN = "tck.download";
    int REPLY_BYTES = 900 * 1024;

    @MessagePattern(value = PATTERN, content = "binary")
    CompletionStage<byte[]> download(byte[] request);

    /** Pipelines the requests, and gives the length of each reply. */
    default List<CompletionStage<Integer>> downloadAll(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> download(new byte[1]).thenApply(reply -> reply.length))
                .toList();
    }

    @ApplicationScoped
    class Handler {
        private final AtomicInteger calls = new AtomicInteger();

        @MessagePattern(value = PATTERN, content = "binary")
        byte[] on(byte[] request) {
            calls.incrementAndGet();
            return new byte[REPLY_BYTES];
        }

        int calls() {
            return calls.get();
        }
    }
}
