package dev.waybill.soak;

import dev.waybill.soak.Ledger.Mark;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The ledger, held against the order of the sends. An event that was sent again has no certain place, and is held against none.
 *
 * @param early the events that started before their predecessor was handled or given up
 * @param overtaken the events whose predecessor was handled again after them, with no repeat of their own to follow
 */
record OrderAudit(List<Integer> early, List<Integer> overtaken) {
    static OrderAudit of(Ledger ledger) {
        return new OrderAudit(
                followers(ledger)
                        .filter(event -> ledger.count(event, Mark.EARLY) > 0)
                        .boxed()
                        .toList(),
                followers(ledger)
                        .filter(event -> ledger.count(event, Mark.HANDLED) > 0
                                && ledger.count(event, Mark.LAST_END)
                                        < ledger.count(event - Service.KEYS, Mark.LAST_END))
                        .boxed()
                        .toList());
    }

    /** The events whose predecessor was stored once, and before them. */
    private static IntStream followers(Ledger ledger) {
        return IntStream.range(Service.KEYS, ledger.events()).filter(event -> {
            int before = event - Service.KEYS;
            return ledger.count(before, Mark.SENT) == 1
                    && ledger.count(before, Mark.CONFIRMED) == 1
                    && ledger.count(before, Mark.UNREPLICATED) == 0;
        });
    }
}
