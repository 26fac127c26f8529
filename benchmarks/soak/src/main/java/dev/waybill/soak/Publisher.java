package dev.waybill.soak;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.OrderingKey;
import dev.waybill.soak.Ledger.Gauge;
import dev.waybill.soak.Ledger.Mark;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;

/** The publisher's process. It sends each number until a send of it is confirmed. */
final class Publisher {
    private static final int BURSTS_PER_SHARE = 100;
    private static final long PAUSE = MILLISECONDS.toNanos(10);

    @MessageClient
    interface Numbers {
        @EventPattern(Service.PATTERN)
        CompletionStage<Void> send(Service.Numbered event);

        @EventPattern(Service.PATTERN)
        CompletionStage<Void> send(Service.Numbered event, @OrderingKey int key);
    }

    private final Ledger ledger;
    private final Numbers numbers;
    private final Queue<Integer> failed = new ConcurrentLinkedQueue<>();
    private final Executor soon = CompletableFuture.delayedExecutor(500, MILLISECONDS, Runnable::run);
    private final boolean keyed;
    private int next;

    private Publisher(Ledger ledger, Numbers numbers, boolean keyed) {
        this.keyed = keyed;
        this.ledger = ledger;
        this.numbers = numbers;
    }

    /** Arguments: the settings and the hosts. */
    public static void main(String[] arguments) {
        Settings settings = Settings.decode(arguments[0]);
        Numbers numbers = Service.startAsMember(
                        Service.application(settings, arguments[1]).beans(Numbers.class))
                .get(Numbers.class);
        Publisher publisher =
                new Publisher(settings.openLedger(), numbers, settings.mode().checksOrder());
        // A share takes a second at least, so that even in a short run a fault meets sends in flight.
        while (true) {
            long due = System.nanoTime() + PAUSE;
            publisher.sendBurst(settings.share() / BURSTS_PER_SHARE);
            LockSupport.parkNanos(due - System.nanoTime());
        }
    }

    private void sendBurst(int size) {
        for (int i = 0; i < size; i++) {
            Integer again = failed.poll();
            if (again != null) {
                send(again);
            } else if (next < ledger.get(Gauge.ALLOWED)) {
                send(next++);
            }
        }
    }

    private void send(int number) {
        ledger.mark(number, Mark.SENT);
        Service.Numbered event = new Service.Numbered(number);
        var unused = (keyed ? numbers.send(event, number % Service.KEYS) : numbers.send(event))
                .whenComplete((confirmed, failure) -> {
                    if (failure == null) {
                        ledger.mark(number, Mark.CONFIRMED);
                        ledger.increment(Gauge.CONFIRMED);
                    } else {
                        soon.execute(() -> failed.add(number));
                    }
                });
    }
}
