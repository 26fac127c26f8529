package dev.waybill.tck.broker;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A new cluster can leave a node out of JetStream for minutes, and then no stream gets a replica on every node. */
final class NatsFormation {
    private static final Duration FORMING = Duration.ofSeconds(20);
    private static final int MAX_RESTARTS = 3;

    private NatsFormation() {}

    static void start(List<NatsServer> nodes) {
        nodes.forEach(NatsServer::start);
        for (int restarts = 0; !formsInTime(nodes); restarts++) {
            if (restarts == MAX_RESTARTS) {
                throw new IllegalStateException(
                        "The NATS nodes formed no cluster:\n" + nodes.get(0).output());
            }
            nodes.forEach(NatsServer::kill);
            nodes.forEach(NatsServer::restartEmpty);
        }
    }

    private static boolean formsInTime(List<NatsServer> nodes) {
        Instant deadline = Instant.now().plus(FORMING);
        while (Instant.now().isBefore(deadline)) {
            if (placesAStream(nodes)) {
                return true;
            }
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
        return false;
    }

    /** It speaks the protocol itself, since the kit depends on no broker's client. */
    private static boolean placesAStream(List<NatsServer> nodes) {
        String stream = "{\"name\":\"probe\",\"num_replicas\":" + nodes.size() + "}";
        String request = "CONNECT {\"verbose\":false}\r\nSUB answer 1\r\nPUB $JS.API.STREAM.CREATE.probe answer "
                + stream.length() + "\r\n" + stream + "\r\n";
        try (Socket socket = new Socket()) {
            socket.connect(Loopback.address(nodes.get(0).port()));
            socket.setSoTimeout(1000);
            socket.getOutputStream().write(request.getBytes(US_ASCII));
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII))
                    .lines()
                    .filter(line -> line.contains("stream_create_response"))
                    .findFirst()
                    .filter(answer -> !answer.contains("\"error\""))
                    .isPresent();
        } catch (IOException | UncheckedIOException unanswered) {
            return false;
        }
    }
}
