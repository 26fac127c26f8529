package dev.waybill.spi;

/**
 * A transport that can be asked whether it still works. It is optional. An {@link OutOfMemoryError} can end a thread
 * before it has called {@link Listener#lost}, and then only a question finds the loss.
 */
public interface MonitoredTransport extends Transport {
    /**
     * False once the connection has ended, or a thread that it needs has. The core asks an open transport about twice a
     * second, and replaces one that says no. It does no I/O.
     */
    boolean isAlive();
}
