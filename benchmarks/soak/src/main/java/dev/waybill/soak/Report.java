package dev.waybill.soak;

import static java.util.Comparator.naturalOrder;

import dev.waybill.soak.Outcome.Strike;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Outcomes as Markdown. */
final class Report {
    /** How soon after the broker's return consumption should be back. */
    static final Duration GOAL = Duration.ofSeconds(5);

    private static final int QUOTED_LOSSES = 20;

    private Report() {}

    /** A run's faults, and what went wrong. */
    static String details(Outcome outcome) {
        StringBuilder text = new StringBuilder("### " + outcome.settings().target() + "\n\n")
                .append("| Fault | At event | Backlog | Outage | Recovery | Both consumers | Publisher |\n")
                .append("|---|--:|--:|--:|--:|--:|--:|\n");
        for (Strike strike : outcome.strikes()) {
            text.append(row(
                    strike.kind(),
                    strike.confirmed(),
                    strike.backlog(),
                    strike.outage(),
                    strike.kind().strikesBroker() ? strike.recovery() : "",
                    strike.bothBack(),
                    strike.kind().strikesBroker() ? strike.publisherBack() : ""));
        }
        outcome.strikes().stream()
                .filter(Strike::neededOldLeader)
                .forEach(
                        strike -> text.append(
                                "\nSTUCK: after '" + strike.kind()
                                        + "', not every client was back before the old leader was, so its times are only lower bounds\n"));
        outcome.stall()
                .ifPresent(stall -> text.append("\nSTALLED: ").append(stall).append('\n'));
        List<Integer> lost = outcome.audit().lost();
        if (!lost.isEmpty()) {
            text.append("\nLOST: " + lost.size() + ", first " + lost.subList(0, Math.min(QUOTED_LOSSES, lost.size()))
                    + "\n");
        }
        List<Integer> early = outcome.order().early();
        if (!early.isEmpty()) {
            text.append("\nOUT OF ORDER: " + early.size() + ", first "
                    + early.subList(0, Math.min(QUOTED_LOSSES, early.size())) + "\n");
        }
        if (!outcome.passed()) {
            text.append("\nThe logs are in " + outcome.settings().directory().toAbsolutePath() + "\n");
        }
        return text.toString();
    }

    /** A row for each run. */
    static String summary(List<Outcome> outcomes) {
        StringBuilder text = new StringBuilder()
                .append("| Target | Confirmed | Handled | Dead | Lost | Excused | Out of order | Overtaken |")
                .append(" Duplicates | Sent again | Longest outage |")
                .append(" Slowest recovery | Within " + GOAL.toSeconds() + " s? | Time |\n")
                .append("|---" + "|--:".repeat(11) + "|---|--:|\n");
        for (Outcome outcome : outcomes) {
            Audit audit = outcome.audit();
            Duration slowest = longest(outcome, Strike::recovery);
            boolean checked = outcome.settings().mode().checksOrder();
            boolean stalled = outcome.stall().isPresent();
            text.append(row(
                    outcome.settings().target(),
                    audit.confirmed(),
                    audit.handled(),
                    audit.dead(),
                    audit.lost().size(),
                    audit.excused().size(),
                    checked ? outcome.order().early().size() : "",
                    checked ? outcome.order().overtaken().size() : "",
                    audit.duplicates(),
                    audit.resent(),
                    longest(outcome, Strike::outage),
                    stalled ? "stalled" : slowest,
                    !stalled && slowest.compareTo(GOAL) <= 0 ? "yes" : "no",
                    outcome.time()));
        }
        return text.toString();
    }

    /** Over the faults that struck the broker. */
    private static Duration longest(Outcome outcome, Function<Strike, Duration> time) {
        return outcome.strikes().stream()
                .filter(strike -> strike.kind().strikesBroker())
                .map(time)
                .max(naturalOrder())
                .orElse(Duration.ZERO);
    }

    private static String row(Object... cells) {
        return Stream.of(cells).map(Report::cell).collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private static String cell(Object value) {
        if (value instanceof Duration time) {
            return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
        }
        return value instanceof Integer count ? String.format(Locale.ROOT, "%,d", count) : value.toString();
    }
}
