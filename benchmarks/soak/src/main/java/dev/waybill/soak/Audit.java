package dev.waybill.soak;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import dev.waybill.DeadLetters;
import dev.waybill.TransportUnavailableException;
import dev.waybill.soak.Ledger.Mark;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.PrivateServer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The ledger, held against the dead letters that the broker has.
 *
 * @param dead events that are dead letters, and were never handled
 * @param excused the confirmed events that are neither handled nor dead, and never reached a promoted Redis replica
 * @param lost the other confirmed events that are neither handled nor dead
 * @param duplicates how often an event was handled beyond the first time
 * @param resent events that were sent again for want of a confirm, which is one cause of duplicates
 */
record Audit(
        int confirmed, int handled, int dead, List<Integer> excused, List<Integer> lost, int duplicates, int resent) {
    private static final Duration POLL = Duration.ofMillis(500);

    static Audit of(Ledger ledger, BitSet deadLetters) {
        int[] confirmed = IntStream.range(0, ledger.events())
                .filter(event -> ledger.count(event, Mark.CONFIRMED) > 0)
                .toArray();
        int[] unhandled = IntStream.of(confirmed)
                .filter(event -> ledger.count(event, Mark.HANDLED) == 0)
                .toArray();
        List<Integer> missing = IntStream.of(unhandled)
                .filter(event -> !deadLetters.get(event))
                .boxed()
                .toList();
        return new Audit(
                confirmed.length,
                confirmed.length - unhandled.length,
                unhandled.length - missing.size(),
                missing.stream()
                        .filter(event -> ledger.count(event, Mark.UNREPLICATED) > 0)
                        .toList(),
                missing.stream()
                        .filter(event -> ledger.count(event, Mark.UNREPLICATED) == 0)
                        .toList(),
                IntStream.of(confirmed)
                        .map(event -> Math.max(0, ledger.count(event, Mark.HANDLED) - 1))
                        .sum(),
                (int) IntStream.of(confirmed)
                        .filter(event -> ledger.count(event, Mark.SENT) > 1)
                        .count());
    }

    /** Audits until nothing is missing, or nothing more has turned up within the run's patience. */
    static Audit settled(Settings settings, Ledger ledger, Broker broker) throws InterruptedException {
        String hosts = Service.hosts(broker.hosts().stream().map(PrivateServer::port));
        try (Application reader = Consumer.application(settings, hosts, 0)
                .config("waybill.queue.autostart", false)
                .start()) {
            DeadLetters deadLetters = reader.get(DeadLetters.class);
            int fewestMissing = Integer.MAX_VALUE;
            long deadline = System.nanoTime() + settings.patience().toNanos();
            while (true) {
                try {
                    Audit audit = of(ledger, numbersOf(deadLetters));
                    if (audit.lost.size() < fewestMissing) {
                        fewestMissing = audit.lost.size();
                        deadline = System.nanoTime() + settings.patience().toNanos();
                    }
                    if (audit.lost.isEmpty() || System.nanoTime() - deadline > 0) {
                        return audit;
                    }
                } catch (TransportUnavailableException e) {
                    if (System.nanoTime() - deadline > 0) {
                        throw e;
                    }
                }
                Thread.sleep(POLL.toMillis());
            }
        }
    }

    private static BitSet numbersOf(DeadLetters deadLetters) {
        BitSet numbers = new BitSet();
        String cursor = null;
        do {
            DeadLetterPage page = deadLetters.list(Service.PATTERN, cursor, DeadLetters.MAX_PAGE_SIZE);
            for (DeadLetter letter : page.letters()) {
                numbers.set(Service.numberIn(new String(letter.bytes(), StandardCharsets.UTF_8)));
            }
            cursor = page.next();
        } while (cursor != null);
        return numbers;
    }
}
