package dev.waybill.internal.runtime;

import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.plan.Plan;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.plan.TransportPlan;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The table of contracts that is logged at start. */
final class StartupTable {
    private static final Logger LOG = System.getLogger(StartupTable.class.getName());

    private StartupTable() {}

    static void log(Plan plan) {
        if (plan.queues().isEmpty()) {
            return;
        }
        List<List<String>> rows = new ArrayList<>();
        for (QueuePlan queue : plan.queues()) {
            TransportPlan transport = queue.transport();
            String carrier = transport == null ? "-" : transport.name() + " (" + transport.type() + ")";
            if (queue.isOutbox()) {
                rows.add(List.of(queue.spec().pattern(), "the relay", queue.name(), carrier, state(queue)));
            }
            for (HandlerMethod handler : queue.former() ? List.<HandlerMethod>of() : queue.handlers()) {
                Operation operation = handler.operation();
                rows.add(List.of(
                        handler.contract().toString(),
                        operation.owner().getSimpleName() + "."
                                + operation.method().getName(),
                        queue.active() ? queue.name() : "-",
                        carrier,
                        state(queue)));
            }
        }
        rows.sort(Comparator.comparing(row -> row.get(0)));
        rows.add(0, List.of("contract", "handler", "queue", "transport", "state"));
        if (plan.activeQueues().stream().allMatch(QueuePlan::isOutbox)
                && !plan.queues().stream().allMatch(QueuePlan::isOutbox)) {
            LOG.log(
                    Level.WARNING,
                    "waybill.consume is unset, so every handler is idle; list patterns there, or *" + format(rows));
        } else {
            LOG.log(Level.INFO, "Waybill has started" + format(rows));
        }
    }

    private static String state(QueuePlan queue) {
        if (!queue.active()) {
            return "idle";
        }
        return "active" + (queue.sharing() == QueuePlan.Sharing.ORDERED && !queue.isOutbox() ? ", ordered" : "")
                + (queue.policy().autostart() ? "" : ", no autostart");
    }

    private static String format(List<List<String>> rows) {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        StringBuilder table = new StringBuilder();
        for (List<String> row : rows) {
            table.append("\n  ");
            for (int column = 0; column < row.size() - 1; column++) {
                table.append(row.get(column))
                        .append(" ".repeat(widths[column] - row.get(column).length() + 2));
            }
            table.append(row.get(row.size() - 1));
        }
        return table.toString();
    }
}
