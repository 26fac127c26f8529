package dev.waybill.soak;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import dev.waybill.PermanentFailure;
import dev.waybill.soak.Ledger.Gauge;
import dev.waybill.soak.Ledger.Mark;
import dev.waybill.tck.app.Application;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;

/** A consumer's process. Its handler's work is to mark the event as handled. */
final class Consumer {
    private static final int FAILS_ONCE_EVERY = 1000;
    static final int DOOMED_EVERY = 2500;

    private final Ledger ledger;
    private final Gauge runs;
    private final Executor work;
    private final int index;
    private final boolean checksOrder;

    private Consumer(Settings settings, int index) {
        ledger = settings.openLedger();
        runs = Gauge.runsOf(index);
        this.index = index;
        checksOrder = settings.mode().checksOrder();
        // Work that outlives its handler is acknowledged before it is done.
        work = settings.mode() == Mode.ACK_FIRST
                ? CompletableFuture.delayedExecutor(2, SECONDS, Runnable::run)
                : Runnable::run;
    }

    /** Arguments: the settings, the hosts, and 0 or 1. */
    public static void main(String[] arguments) {
        Settings settings = Settings.decode(arguments[0]);
        Service.startAsMember(application(settings, arguments[1], Integer.parseInt(arguments[2])));
    }

    static Application.Builder application(Settings settings, String hosts, int index) {
        return Service.application(settings, hosts)
                .beans(Handler.class)
                .instance(Consumer.class, new Consumer(settings, index))
                .config("waybill.consume", "*");
    }

    static boolean isDoomed(int number) {
        return number % DOOMED_EVERY == 1;
    }

    private void handle(int number, int attempt) {
        ledger.increment(runs);
        if (checksOrder) {
            ledger.set(Gauge.ACTIVE_CONSUMER, index);
            int before = number - Service.KEYS;
            if (before >= 0 && ledger.count(before, Mark.HANDLED) + ledger.count(before, Mark.GIVEN_UP) == 0) {
                ledger.mark(number, Mark.EARLY);
            }
        }
        if (ledger.mark(number, Mark.DELIVERED)) {
            ledger.increment(Gauge.DELIVERED);
        }
        // A broker whose queue is empty when it is struck has nothing to lose.
        int backlog = ledger.get(Gauge.BACKLOG);
        if (backlog > 0 && ledger.backlog() < backlog) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(1));
        }
        if (isDoomed(number)) {
            boolean atOnce = number / DOOMED_EVERY % 2 == 0;
            if (atOnce || attempt >= Service.MAX_ATTEMPTS) {
                ledger.mark(number, Mark.GIVEN_UP);
            }
            throw atOnce
                    ? new PermanentFailure("Meant to die at once")
                    : new IllegalStateException("Meant to use up its attempts");
        }
        if (number % FAILS_ONCE_EVERY == 0 && attempt == 1) {
            throw new IllegalStateException("Meant to fail once");
        }
        work.execute(() -> ledger.mark(number, Mark.HANDLED));
        if (checksOrder) {
            ledger.noteEnd(number);
        }
    }

    @ApplicationScoped
    static class Handler {
        @EventPattern(Service.PATTERN)
        void numbered(MessageContext<Service.Numbered> event, Consumer consumer) {
            consumer.handle(event.payload().number(), event.attempt());
        }
    }
}
