package dev.waybill.examples.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.examples.probe.Notes;
import dev.waybill.examples.probe.Plain;
import dev.waybill.examples.probe.ProbeClient;
import dev.waybill.examples.probe.ProbeServlet;
import dev.waybill.examples.probe.Session;
import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PayaraIT {
    @Test
    void eventsRequestsAndHealthWorkOnPayaraMicro(@TempDir Path scratch) throws Exception {
        Archive probe = new Archive("smoke.war")
                .libraries("WEB-INF/lib/")
                .classes(Notes.class, ProbeClient.class, ProbeServlet.class, Plain.class, Session.class)
                .config("smoke", "memory:");
        Path war = Files.write(scratch.resolve(probe.name()), probe.bytes());
        try (AppServer server = new Payara(war)) {
            server.start();

            assertThat(server.get("/smoke/surroundings")).isEqualTo("plain");
            server.get("/smoke/quick/2");
            assertThat(server.awaitNotes("smoke", "session", 4))
                    .containsExactlyInAnyOrder("attempt=1", "attempt=1", "attempt=2", "attempt=2");
            assertThat(server.get("/health/ready")).contains("waybill");
        }
    }

    private static final class Payara extends AppServer {
        private final Path war;

        Payara(Path war) {
            super("payara");
            this.war = war;
        }

        @Override
        protected ProcessBuilder command() {
            Path commands = directory().resolve("preboot.txt");
            try {
                Files.writeString(
                        commands,
                        "set configs.config.server-config.network-config.network-listeners.network-listener.http-listener.address="
                                + Loopback.HOST + "\n");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return new ProcessBuilder(
                    ChildProcess.jdkTool("java"),
                    "-XX:TieredStopAtLevel=1",
                    "-Djava.io.tmpdir=" + directory(),
                    "-jar",
                    Path.of("target/payara-micro.jar").toAbsolutePath().toString(),
                    "--nohazelcast",
                    "--prebootcommandfile",
                    commands.toString(),
                    "--port",
                    Integer.toString(port()),
                    "--deploy",
                    war.toString());
        }

        @Override
        protected boolean isReady() {
            return output().contains("ready in");
        }
    }
}
