package dev.waybill.tck.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class PrivateServerTest {
    @Test
    void aMissingBrokerFailsAndNamesItsPackage() {
        assertThatThrownBy(() -> PrivateServer.executable("no-such-broker", "its-package"))
                .hasMessageContainingAll("no-such-broker", "Install the package its-package");
    }

    @Test
    void aServerThatExitsAtStartFailsWithItsOutput() {
        try (PrivateServer server = new PrivateServer("failing") {
            @Override
            protected ProcessBuilder command() {
                return new ProcessBuilder("sh", "-c", "echo $((40 + 2)) problems; exit 3");
            }
        }) {
            assertThatThrownBy(server::start).hasMessageContainingAll("status 3", "42 problems");
        }
    }

    @Test
    void aFolderAtTheFrontOfThePathComesBeforeAPackagesOwnAndTheSystemsAfterIt() {
        assertThat(PrivateServer.searchOrder("/opt/brokers:/usr/sbin:/opt/late", "/usr/lib/rabbitmq/bin"))
                .containsExactly("/opt/brokers", "/usr/lib/rabbitmq/bin", "/usr/sbin", "/opt/late");
    }
}
