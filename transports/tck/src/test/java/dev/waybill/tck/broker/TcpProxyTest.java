package dev.waybill.tck.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TcpProxyTest {
    private ServerSocket target;
    private TcpProxy proxy;

    @BeforeEach
    void start() throws IOException {
        target = new ServerSocket();
        target.bind(Loopback.address(Loopback.freePort()));
        target.setSoTimeout(10_000);
        proxy = TcpProxy.to(target.getLocalPort());
    }

    @AfterEach
    void stop() throws IOException {
        proxy.close();
        target.close();
    }

    @Test
    void forwardsBothWaysUntilDisconnected() throws IOException {
        try (Socket client = connect();
                Socket server = accept()) {
            client.getOutputStream().write(1);
            server.getOutputStream().write(2);
            assertThat(server.getInputStream().read()).isEqualTo(1);
            assertThat(client.getInputStream().read()).isEqualTo(2);

            proxy.disconnect();
            assertThat(server.getInputStream().read()).isEqualTo(-1);
            assertThat(client.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void aSilencedConnectionPassesNeitherBytesNorACloseWhileNewOnesWork() throws IOException {
        try (Socket client = connect();
                Socket server = accept()) {
            proxy.silence();
            proxy.resume();
            client.getOutputStream().write(1);
            client.shutdownOutput();

            try (Socket laterClient = connect();
                    Socket laterServer = accept()) {
                laterClient.getOutputStream().write(2);
                assertThat(laterServer.getInputStream().read()).isEqualTo(2);
            }
            server.setSoTimeout(100);
            assertThatThrownBy(() -> server.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);
            assertThat(proxy.accepted()).isEqualTo(2);
        }
    }

    @Test
    void aHeldConnectionDeliversItsBytesAndItsCloseOnceResumed() throws IOException {
        try (Socket client = connect();
                Socket server = accept()) {
            proxy.hold();
            client.getOutputStream().write(1);
            client.shutdownOutput();
            server.setSoTimeout(100);
            assertThatThrownBy(() -> server.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);

            proxy.resume();
            server.setSoTimeout(10_000);
            assertThat(server.getInputStream().readAllBytes()).containsExactly(1);
        }
    }

    @Test
    void refusesConnectionsUntilResumed() throws IOException {
        proxy.refuse();
        try (Socket client = connect()) {
            assertThat(client.getInputStream().read()).isEqualTo(-1);
            assertThat(proxy.isInUse()).isFalse();
        }

        proxy.resume();
        try (Socket client = connect();
                Socket server = accept()) {
            client.getOutputStream().write(1);
            assertThat(server.getInputStream().read()).isEqualTo(1);
            assertThat(proxy.isInUse()).isTrue();
        }
    }

    private Socket connect() throws IOException {
        Socket socket = new Socket();
        socket.connect(Loopback.address(proxy.port()));
        socket.setSoTimeout(10_000);
        return socket;
    }

    private Socket accept() throws IOException {
        Socket socket = target.accept();
        socket.setSoTimeout(10_000);
        return socket;
    }
}
