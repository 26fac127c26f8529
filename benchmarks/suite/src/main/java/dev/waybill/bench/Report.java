package dev.waybill.bench;

import dev.waybill.bench.measure.Result;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A case's results as a Markdown table. */
final class Report {
    private Report() {}

    static String of(Case job, Map<String, List<Result>> results) {
        boolean extra = !job.extra().isEmpty();
        StringBuilder table = new StringBuilder(
                        "| " + job.name() + " | per second | least to most | CPU each, µs | first ÷ this |")
                .append(extra ? " " + job.extra() + " |" : "")
                .append("\n|---|--:|--:|--:|--:|")
                .append(extra ? "--:|" : "");
        double first = median(results.values().iterator().next(), Result::perSecond);
        results.forEach((name, rounds) -> {
            double rate = median(rounds, Result::perSecond);
            var spread = rounds.stream().mapToDouble(Result::perSecond).summaryStatistics();
            table.append(String.format(
                    Locale.ROOT,
                    "%n| %s | %,.0f | %,.0f to %,.0f | %,.1f | %.2f |",
                    name,
                    rate,
                    spread.getMin(),
                    spread.getMax(),
                    median(rounds, Result::cpuMicros),
                    first / rate));
            table.append(extra ? String.format(Locale.ROOT, " %,.0f |", median(rounds, Result::extra)) : "");
        });
        return table.toString();
    }

    private static double median(List<Result> rounds, java.util.function.ToDoubleFunction<Result> figure) {
        double[] sorted = rounds.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
    }
}
