package dev.waybill.spi;

import java.io.IOException;
import java.net.Socket;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** Turns on TLS for a transport that opens its own sockets. */
public final class TlsSockets {
    private TlsSockets() {}

    /**
     * Shakes hands over a connected socket, and checks that the certificate names the host. To cut the connection, close
     * the plain socket, since closing the returned one waits for a blocked writer.
     */
    public static SSLSocket secure(SSLContext tls, Socket plain, String host, int port) throws IOException {
        SSLSocket socket = (SSLSocket) tls.getSocketFactory().createSocket(plain, host, port, true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }
}
