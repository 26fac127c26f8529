package dev.waybill.bench.peers;

import dev.waybill.bench.measure.Callers;
import dev.waybill.bench.measure.Pipeline;
import dev.waybill.bench.measure.Setup;
import java.util.concurrent.CompletableFuture;

/** Times a peer's confirmed publishes, blocking or pipelined as the case says. */
final class Publishing {
    interface Publish {
        CompletableFuture<?> send(int seq) throws Exception;
    }

    private Publishing() {}

    static void time(Publish publish) throws Exception {
        if (Setup.number("pipelined", 0) == 0) {
            Callers.time(seq -> publish.send(seq).get());
        } else {
            Pipeline pipeline = new Pipeline();
            Callers.time(seq -> pipeline.send(() -> publish.send(seq)), pipeline);
        }
    }
}
