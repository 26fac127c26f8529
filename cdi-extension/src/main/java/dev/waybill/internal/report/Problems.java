package dev.waybill.internal.report;

import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Everything wrong with a deployment, gathered so that one report shows it all. */
public final class Problems {
    private final Set<String> lines = new TreeSet<>();

    /** {@code where} is a method or key; {@code problem} gives the bad value and the fix. */
    public synchronized void add(String where, String problem) {
        lines.add(where + ": " + problem);
    }

    public synchronized boolean isEmpty() {
        return lines.isEmpty();
    }

    public synchronized String report() {
        String title = "Waybill found " + lines.size() + (lines.size() == 1 ? " problem:" : " problems:");
        return lines.stream().map(line -> "\n  - " + line).collect(Collectors.joining("", title, ""));
    }
}
