package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetters;
import dev.waybill.tck.app.Application;
import io.nats.client.api.StreamInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LeafNodeIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void eventsRetriesAndDeadLettersLiveInTheHubsDomain() {
        LeafNode leaf = new LeafNode(rig);
        rig.seen.failing = true;
        Application shop = rig.start(rig.shop(leaf.url()).config("waybill.transport.domain", LeafNode.DOMAIN));
        DeadLetters dead = shop.get(DeadLetters.class);

        shop.get(Shop.class).created("far");
        Rig.eventually().until(() -> dead.list(Shop.CREATED, 9).letters().size() == 1);
        StreamInfo inHub =
                Bare.on(leaf.hub, nats -> nats.jetStreamManagement().getStreamInfo("waybill-dead~shop~orders~created"));
        assertThat(inHub.getStreamState().getMsgCount()).isEqualTo(1);
        rig.seen.failing = false;
        dead.replayAll(Shop.CREATED);

        rig.awaitCalls("orders.created far #1", "orders.created far #2", "orders.created far #1");
        rig.awaitEmptyStreams(leaf.hub);
        assertThat(shop.get(Shop.class).quote("tea")).isEqualTo("quote for tea");
    }
}
