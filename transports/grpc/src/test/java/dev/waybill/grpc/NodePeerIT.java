package dev.waybill.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.NodeProject;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodePeerIT {
    @Test
    void grpcJsCallsTheServerFromThePlainProtoFile(@TempDir Path project) throws IOException {
        NodeProject node = NodeProject.install(project);
        try (Rig rig = new Rig().start()) {
            String proto =
                    Path.of("src/test/proto/counter.proto").toAbsolutePath().toString();

            assertThat(node.run("client.js", proto, Loopback.HOST + ":" + rig.port)
                            .lines())
                    .containsExactly("héllo", "NOT_FOUND:no such item", "a1", "b2");
        }
    }
}
