package dev.waybill.tck;

import dev.waybill.tck.broker.PrivateServer;

/**
 * A fixture whose broker is a {@link PrivateServer}.
 *
 * @param <S> the kind of server
 */
public abstract class ServerFixture<S extends PrivateServer> implements BrokerFixture {
    /** The server, which this fixture closes. */
    public final S server;

    /** Takes over a started server. */
    protected ServerFixture(S server) {
        this.server = server;
    }

    @Override
    public void kill() {
        server.kill();
    }

    @Override
    public void restart() {
        server.restart();
    }

    @Override
    public void restartEmpty() {
        server.restartEmpty();
    }

    @Override
    public void close() {
        server.close();
    }
}
