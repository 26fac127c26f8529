package dev.waybill.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodePeerIT {
    @Test
    void grpcJsCallsTheServerFromThePlainProtoFile(@TempDir Path project) throws IOException {
        for (String file : List.of("package.json", "client.js")) {
            Files.copy(Path.of("src/test/node", file), project.resolve(file));
        }
        run(project, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline");
        try (Rig rig = new Rig().start()) {
            String proto =
                    Path.of("src/test/proto/counter.proto").toAbsolutePath().toString();

            assertThat(run(project, "node", "client.js", proto, Loopback.HOST + ":" + rig.port)
                            .lines())
                    .containsExactly("héllo", "NOT_FOUND:no such item", "a1", "b2");
        }
    }

    private static String run(Path directory, String... command) {
        try (ChildProcess process = ChildProcess.start(new ProcessBuilder(command).directory(directory.toFile()))) {
            return process.awaitSuccess();
        }
    }
}
