package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.broker.RabbitServer;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Through a node that does not lead a queue, messages arrive only after the leader has stopped counting them. */
@Tag("extended")
class FollowerIT {
    private static final int MESSAGES = 400;
    private static final int PASSES = 3;
    private static final List<RabbitServer> NODES = RabbitServer.cluster(3);
    private static final String LAG = """
            spawn(fun Lag() ->
                sys:suspend('%%2F_%1$s'), timer:sleep(100), sys:resume('%%2F_%1$s'), timer:sleep(1), Lag()
            end).""";

    @RegisterExtension
    final Rig rig = new Rig();

    @BeforeAll
    static void start() {
        NODES.forEach(RabbitServer::start);
    }

    @AfterAll
    static void stop() {
        NODES.forEach(RabbitServer::close);
    }

    @Test
    void everyListHasEveryDeadLetter() throws Exception {
        DeadLetterStore store = followerOf(rig.dead).deadLetters(rig.queue());
        fill(rig.dead);

        for (int pass = 0; pass < PASSES; pass++) {
            assertThat(store.list(null, MESSAGES).letters().size()).isEqualTo(MESSAGES);
        }
        assertThat(store.replayAll()).isEqualTo(MESSAGES);
    }

    @Test
    void aDrainGetsEveryEventOnce() throws Exception {
        Source source = followerOf(rig.work).source(rig.queue(Rig.limits(MESSAGES, 64 << 20)));

        for (int pass = 0; pass < PASSES; pass++) {
            fill(rig.work);
            List<Delivery> drained = Rig.drain(source, MESSAGES);
            assertThat(drained.size()).isEqualTo(MESSAGES);
            assertThat(drained).extracting(Delivery::returns).containsOnly(0);
        }
    }

    /** A transport on a node whose copy of the queue lags. The node on which a queue is declared leads it. */
    private Transport followerOf(String queue) {
        rig.open(new Settings(NODES.get(0).url())).declare(rig.queue());
        Transport follower = rig.open(new Settings(NODES.get(1).url()));
        follower.declare(rig.queue());
        NODES.get(1).ctl("eval", LAG.formatted(queue));
        return follower;
    }

    private static void fill(String queue) throws Exception {
        try (Bare leader = new Bare(NODES.get(0).port())) {
            leader.fill(queue, MESSAGES);
        }
    }
}
