package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nats.client.Nats;
import org.junit.jupiter.api.Test;

class ClientHooksTest {
    final ClientHooks hooks = new ClientHooks();

    /** After an upgrade, read the client's SocketDataPort and its reader and writer again, and then raise the constant. */
    @Test
    void theClientIsTheOneWhoseInternalsWereRead() {
        assertThat(Nats.CLIENT_VERSION).isEqualTo(ClientHooks.TESTED_VERSION);
    }

    @Test
    void aClientThatBypassesAnOverrideIsRefusedWithTheVersionToUse() {
        assertThatThrownBy(() -> hooks.verify(false)).hasMessageContainingAll("jnats", ClientHooks.TESTED_VERSION);

        hooks.hasRead = true;
        hooks.verify(false);
        assertThatThrownBy(() -> hooks.verify(true)).hasMessageContaining("host name");
    }
}
