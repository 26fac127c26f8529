package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.NatsServer;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The server disconnects a client that is {@code max_pending} behind, and with it fails all of its calls. */
class SlowCallerIT {
    private static final int REPLY_BYTES = 900 * 1024;

    @RegisterExtension
    final Rig rig = new Rig();

    final AtomicInteger answered = new AtomicInteger();

    @MessageClient
    interface Files {
        @MessagePattern(value = "files.get", content = "binary")
        CompletionStage<byte[]> get(byte[] name);
    }

    @ApplicationScoped
    static class FileServer {
        @MessagePattern(value = "files.get", content = "binary")
        byte[] get(byte[] name, Counter counter) {
            counter.answered().incrementAndGet();
            return new byte[REPLY_BYTES];
        }
    }

    record Counter(AtomicInteger answered) {}

    private Application serve(String url) {
        return rig.start(rig.client(url)
                .beans(FileServer.class)
                .instance(Counter.class, new Counter(answered))
                .config("waybill.group", "files")
                .config("waybill.consume", "*"));
    }

    private List<CompletableFuture<Integer>> download(Application caller, int count) {
        Files files = caller.get(Files.class);
        return IntStream.range(0, count)
                .mapToObj(i ->
                        files.get(new byte[1]).thenApply(reply -> reply.length).toCompletableFuture())
                .toList();
    }

    @Test
    void aCallerThatReadsSlowlyGetsEveryReplyAlsoThroughAStop() {
        NatsServer server = rig.server("max_pending: 16MB");
        Application replica = serve(server.url());
        Application caller =
                rig.start(rig.client(rig.own(new SlowLink(server.port())).url()).beans(Files.class));

        List<CompletableFuture<Integer>> lengths = download(caller, 60);
        Rig.eventually().until(() -> answered.get() == 60);
        replica.close();

        assertThat(lengths)
                .allSatisfy(length ->
                        assertThat(length).succeedsWithin(Rig.PATIENCE).isEqualTo(REPLY_BYTES));
    }

    @Test
    void aCallerThatMayNotSendReceiptsStillGetsEveryReply() {
        NatsServer server = rig.server("authorization { users: [ { user: replica, password: secret },"
                + " { user: caller, password: secret, permissions: { publish: \"files.>\" } } ] }");
        serve(server.url().replace("//", "//replica:secret@"));
        Application caller = rig.start(
                rig.client(server.url().replace("//", "//caller:secret@")).beans(Files.class));

        for (int i = 0; i < 100; i++) {
            assertThat(download(caller, 1).get(0)).succeedsWithin(Rig.PATIENCE).isEqualTo(REPLY_BYTES);
        }
    }

    /** Passes on what the server sends at 20 MB a second at most. */
    private static final class SlowLink implements AutoCloseable {
        private final ServerSocket listener;
        private final ExecutorService threads = Executors.newCachedThreadPool();

        SlowLink(int serverPort) {
            try {
                listener = new ServerSocket(Loopback.freePort(), 1, InetAddress.getLoopbackAddress());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            var unused = threads.submit(() -> {
                try (Socket caller = listener.accept();
                        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
                    var upstream = threads.submit(() -> caller.getInputStream().transferTo(server.getOutputStream()));
                    byte[] chunk = new byte[20_000];
                    for (int count = 0;
                            count >= 0;
                            count = server.getInputStream().read(chunk)) {
                        caller.getOutputStream().write(chunk, 0, count);
                        Thread.sleep(1);
                    }
                    return upstream;
                }
            });
        }

        String url() {
            return "nats://" + Loopback.HOST + ":" + listener.getLocalPort();
        }

        @Override
        public void close() throws IOException {
            threads.shutdownNow();
            listener.close();
        }
    }
}
