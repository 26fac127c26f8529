package dev.waybill.nats;

import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.NatsServer;

/** A hub with a JetStream domain, and a connected leaf node that has a domain of its own. */
final class LeafNode {
    static final String DOMAIN = "hub";

    final NatsServer hub;
    private final NatsServer leaf;

    LeafNode(Rig rig) {
        String address = Loopback.HOST + ":" + Loopback.freePort();
        hub = rig.server("jetstream { domain: " + DOMAIN + " }", "leafnodes { listen: \"" + address + "\" }");
        leaf = rig.server(
                "jetstream { domain: edge }", "leafnodes { remotes: [ { url: \"nats://" + address + "\" } ] }");
        Rig.eventually()
                .ignoreExceptions()
                .until(() -> Bare.on(
                                leaf,
                                nats -> nats.request(NatsSettings.api(DOMAIN) + "INFO", null, ServerCalls.RETRY_AFTER))
                        != null);
    }

    String url() {
        return leaf.url();
    }
}
