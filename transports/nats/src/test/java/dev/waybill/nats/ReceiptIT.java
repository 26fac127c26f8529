package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.broker.NatsServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReceiptIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aCallerThatMayNotSendReceiptsStopsOfferingThemAndGetsEveryReply() {
        NatsServer server = rig.server("authorization { users: [ { user: replica, password: secret },"
                + " { user: caller, password: secret, permissions: { publish: \"prices.>\" } } ] }");
        rig.start(rig.shop(server.url().replace("//", "//replica:secret@")));
        Shop shop = rig.start(rig.client(server.url().replace("//", "//caller:secret@")))
                .get(Shop.class);
        String text = "x".repeat(900_000);

        for (int i = 0; i < 60; i++) {
            assertThat(shop.quote(text)).hasSize(text.length() + "quote for ".length());
        }

        // Paced throughout, it would have been refused 20 receipts.
        assertThat(server.output().lines().filter(line -> line.contains("Publish Violation")))
                .hasSizeBetween(1, 4);
    }
}
