package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.waybill.EventPattern;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.TcpProxy;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CrashLoopIT {
    private static final int WINDOW = 4;

    @RegisterExtension
    final Rig rig = new Rig();

    static final class Runs {
        final Set<Integer> done = ConcurrentHashMap.newKeySet();
        TcpProxy network;
    }

    @ApplicationScoped
    static class Handler {
        @EventPattern("numbers")
        void run(Integer number, Runs runs) {
            if (number == WINDOW) {
                // To the broker, this is the end of the process.
                runs.network.disconnect();
            } else {
                runs.done.add(number);
            }
        }
    }

    @Test
    void aWholeWindowOfNeighboursAheadOfTheCauseSurvivesIt() throws Exception {
        Runs runs = new Runs();
        Application.Builder application = rig.application(Handler.class)
                .instance(Runs.class, runs)
                .config("waybill.queue.prefetch", WINDOW)
                .config("waybill.queue.concurrency", WINDOW);
        rig.start(application).close();
        String queue = rig.group + ".numbers";
        rig.bare.fill(queue, WINDOW + 1);
        Channel channel = rig.bare.channel();
        for (int crashes = 0; crashes < 5; crashes++) {
            List<GetResponse> held = new ArrayList<>();
            for (int i = 0; i <= WINDOW; i++) {
                held.add(channel.basicGet(queue, false));
            }
            for (GetResponse message : held) {
                channel.basicNack(message.getEnvelope().getDeliveryTag(), false, true);
            }
            rig.bare.awaitReady(queue, WINDOW + 1);
        }

        try (TcpProxy network = TcpProxy.to(rig.server.port())) {
            runs.network = network;
            try (Application running = application
                    .config("waybill.transport.url", "amqp://" + Loopback.HOST + ":" + network.port())
                    .start()) {
                rig.bare.awaitReady(queue + ".dead", 1);

                Rig.eventually().untilAsserted(() -> assertThat(runs.done).containsExactlyInAnyOrder(0, 1, 2, 3));
            }
        }
    }
}
