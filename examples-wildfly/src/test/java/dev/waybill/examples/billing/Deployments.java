package dev.waybill.examples.billing;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What one test has deployed on a server that it shares with others. */
final class Deployments implements AutoCloseable {
    private final WildFly server;
    private final List<Archive> archives = new ArrayList<>();

    Deployments(WildFly server) {
        this.server = server;
    }

    Archive deploy(Archive archive) throws IOException {
        server.deploy(track(archive));
        return archive;
    }

    String failureOf(Archive archive) throws IOException {
        return server.tryDeploy(track(archive)).orElseThrow();
    }

    Archive track(Archive archive) {
        archives.add(archive);
        return archive;
    }

    @Override
    public void close() throws IOException {
        for (Archive archive : archives) {
            server.undeploy(archive);
        }
    }
}
