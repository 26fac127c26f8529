package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Envelope;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class AckLedgerPropertiesTest {
    private static final QueueSpec QUEUE = new Rig().queue();

    @Property(seed = "11", tries = 500)
    void afterEveryStepTheBrokerKnowsExactlyWhatWasSettled(@ForAll("steps") List<Step> steps) throws IOException {
        Broker broker = new Broker();
        Map<Long, Fate> expected = new HashMap<>();

        for (Step step : steps) {
            broker.deliver(step.arrivals());
            // Picks repeat, within a batch and across batches, and the first settlement counts.
            List<RabbitDelivery> batch = step.picks().stream()
                    .map(pick -> broker.delivered.get(pick % broker.delivered.size()))
                    .toList();
            batch.forEach(delivery -> expected.putIfAbsent(delivery.tag(), step.fate()));

            if (step.fate() == Fate.ACKED) {
                broker.ledger.ack(batch);
            } else {
                broker.ledger.reject(batch, step.fate() == Fate.RELEASED);
            }

            assertThat(broker.fates).isEqualTo(expected);
            assertThat(broker.held).hasValue(broker.unsettled.size());
        }
    }

    @Property(seed = "12", tries = 200)
    void theOldestTagsTakeOneFrameInAnyOrder(
            @ForAll @IntRange(min = 1, max = 300) int count,
            @ForAll @IntRange(max = 50) int running,
            @ForAll Random random)
            throws IOException {
        Broker broker = new Broker();
        broker.deliver(count + running);
        List<RabbitDelivery> oldest = new ArrayList<>(broker.delivered.subList(0, count));
        Collections.shuffle(oldest, random);

        broker.ledger.ack(oldest);

        assertThat(broker.frames).isOne();
        assertThat(broker.unsettled).hasSize(running).allMatch(tag -> tag > count);
    }

    @Provide
    Arbitrary<List<Step>> steps() {
        return Combinators.combine(
                        Arbitraries.integers().between(1, 8),
                        Arbitraries.of(Fate.class),
                        Arbitraries.integers().between(0, 200).list().ofMaxSize(40))
                .as(Step::new)
                .list()
                .ofMaxSize(40);
    }

    enum Fate {
        ACKED,
        RELEASED,
        REJECTED
    }

    record Step(int arrivals, Fate fate, List<Integer> picks) {}

    /** Reads frames as RabbitMQ does, for which a tag that it does not hold is an error. */
    private static final class Broker {
        final List<RabbitDelivery> delivered = new ArrayList<>();
        final TreeSet<Long> unsettled = new TreeSet<>();
        final Map<Long, Fate> fates = new HashMap<>();
        final AtomicInteger held = new AtomicInteger();
        final AckLedger ledger = new AckLedger(channel(), AmqpSocket.Writes::run);
        int frames;

        void deliver(int count) {
            ledger.track(Stream.generate(this::next).limit(count).toList());
        }

        private RabbitDelivery next() {
            Envelope envelope = new Envelope(delivered.size() + 1L, false, "", "");
            RabbitDelivery delivery =
                    new RabbitDelivery(QUEUE, envelope, new BasicProperties(), new byte[0], held, Rig.RETURNS);
            delivered.add(delivery);
            unsettled.add(delivery.tag());
            return delivery;
        }

        private Channel channel() {
            return (Channel) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {Channel.class}, (proxy, method, arguments) -> {
                        long tag = (long) arguments[0];
                        assertThat(unsettled).contains(tag);
                        Fate fate = method.getName().equals("basicAck")
                                ? Fate.ACKED
                                : (boolean) arguments[2] ? Fate.RELEASED : Fate.REJECTED;
                        Set<Long> covered = unsettled.subSet((boolean) arguments[1] ? 0 : tag, true, tag, true);
                        covered.forEach(each -> fates.put(each, fate));
                        covered.clear();
                        frames++;
                        return null;
                    });
        }
    }
}
