package dev.waybill.nats;

import dev.waybill.MessagingException;
import io.nats.client.Nats;

/**
 * Proves that the client has called Waybill's overrides in {@link Sockets}. They extend a class of its {@code impl}
 * package, and an application can bring another release. One that bypassed them would check no host name.
 */
final class ClientHooks {
    static final String TESTED_VERSION = "2.26.4";

    volatile boolean hasRead;
    volatile boolean hasCheckedHostName;

    /** Called once connected. */
    void verify(boolean tls) {
        if (!hasRead) {
            throw unusable("it does not read through Waybill's socket");
        }
        if (tls && !hasCheckedHostName) {
            throw unusable("it does not let Waybill check the server's host name");
        }
    }

    static MessagingException unusable(String why) {
        return new MessagingException("The NATS client io.nats:jnats " + Nats.CLIENT_VERSION
                + " does not work with Waybill (" + why + "). Set that dependency's version to " + TESTED_VERSION);
    }
}
