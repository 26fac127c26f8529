package dev.waybill.examples.billing;

import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Payara Micro, with the given WARs. */
final class Payara extends AppServer {
    private final List<Archive> wars;

    Payara(Archive... wars) {
        super("payara");
        this.wars = List.of(wars);
    }

    @Override
    protected ProcessBuilder command() {
        Path commands = directory().resolve("preboot.txt");
        List<String> deployments = new ArrayList<>();
        try {
            for (Archive war : wars) {
                deployments.addAll(List.of(
                        "--deploy",
                        Files.write(directory().resolve(war.name()), war.bytes())
                                .toString()));
            }
            Files.writeString(
                    commands,
                    "set configs.config.server-config.network-config.network-listeners.network-listener.http-listener.address="
                            + Loopback.HOST + "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ProcessBuilder java = new ProcessBuilder(
                ChildProcess.jdkTool("java"),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + directory(),
                "-jar",
                Path.of("target/payara-micro.jar").toAbsolutePath().toString(),
                "--nohazelcast",
                "--prebootcommandfile",
                commands.toString(),
                "--port",
                Integer.toString(port()));
        java.command().addAll(deployments);
        return java;
    }

    @Override
    protected boolean isReady() {
        return output().contains("ready in");
    }
}
