package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeliveryBufferTest {
    private final QueueSpec queue = new Rig().queue(Rig.limits(100, 2500));
    private final DeliveryBuffer arrivals = new DeliveryBuffer(queue);

    @Test
    void bodiesBeyondTheBoundLeaveTheHeapUntilTheyAreAskedFor() {
        List<WeakReference<byte[]>> bodies = IntStream.range(0, 50)
                .mapToObj(number -> new WeakReference<>(add(number, 1000)))
                .toList();
        List<Delivery> all = arrivals.takeAll();

        Rig.eventually().untilAsserted(() -> {
            System.gc();
            assertThat(bodies).filteredOn(body -> body.get() != null).hasSize(3);
        });
        for (int number = 49; number >= 0; number--) {
            assertThat(all.get(number).body()).isEqualTo(body(number, 1000));
        }
    }

    @Test
    void aSettledBodyIsGivenUpAndItsNeighbourIsNot() {
        IntStream.range(0, 3).forEach(number -> add(number, 3000));
        List<Delivery> all = arrivals.takeAll();

        ((RabbitDelivery) all.get(1)).markSettled();

        assertThatThrownBy(all.get(1)::body).isInstanceOf(TransportUnavailableException.class);
        assertThat(all.get(2).body()).isEqualTo(body(2, 3000));
    }

    @Test
    void aBodyThatArrivesAfterTheCloseIsNotKeptOnDisk() {
        add(0, 3000);
        arrivals.close();

        add(1, 3000);

        assertThat(arrivals.takeAll()).hasSize(1);
    }

    @Test
    void aReaderBesideTheSocketSeesEverythingInOrder() {
        int total = 5000;
        // A small window keeps the overflow near empty, where the two threads meet.
        Semaphore credit = new Semaphore(6);
        CompletableFuture<Void> adding = CompletableFuture.runAsync(() -> {
            for (int number = 0; number < total; number++) {
                credit.acquireUninterruptibly();
                add(number, size(number));
            }
        });
        List<Delivery> all = new ArrayList<>();

        long deadline = System.nanoTime() + Rig.PATIENCE.toNanos();
        while (all.size() < total && deadline - System.nanoTime() > 0) {
            List<Delivery> read = arrivals.take(4, Duration.ofSeconds(1));
            all.addAll(read);
            credit.release(read.size());
        }

        assertThat(adding).succeedsWithin(Rig.PATIENCE);
        for (int number = 0; number < total; number++) {
            assertThat(all.get(number).body()).isEqualTo(body(number, size(number)));
        }
    }

    private byte[] add(int number, int size) {
        byte[] body = body(number, size);
        Envelope envelope = new Envelope(number + 1L, false, "", "");
        arrivals.add(
                new RabbitDelivery(queue, envelope, new BasicProperties(), body, new AtomicInteger(), Rig.RETURNS));
        return body;
    }

    private static int size(int number) {
        return number % 3 == 0 ? 3000 : 10;
    }

    private static byte[] body(int number, int size) {
        byte[] body = new byte[size];
        Arrays.fill(body, (byte) number);
        return body;
    }
}
