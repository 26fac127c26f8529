package dev.waybill.internal.report;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Everything wrong with a deployment, gathered so that one report shows it all. */
public final class Problems {
    private static final Logger LOG = System.getLogger(Problems.class.getName());

    private final Set<String> lines = new TreeSet<>();
    private boolean partial;

    /** {@code where} is a method or key; {@code problem} gives the bad value and the fix. */
    public synchronized void add(String where, String problem) {
        lines.add(where + ": " + problem);
    }

    /** For what the runtime does not support, and would ignore. */
    public synchronized void addUnsupported(String where, String problem) {
        if (partial) {
            LOG.log(Level.WARNING, where + ": " + problem);
        } else {
            add(where, problem);
        }
    }

    /** Says that this is a test's container, which has only a part of what the server has. */
    public synchronized void tolerateUnsupported() {
        partial = true;
    }

    public synchronized boolean isEmpty() {
        return lines.isEmpty();
    }

    public synchronized String report() {
        String title = "Waybill found " + lines.size() + (lines.size() == 1 ? " problem:" : " problems:");
        return lines.stream().map(line -> "\n  - " + line).collect(Collectors.joining("", title, ""));
    }
}
