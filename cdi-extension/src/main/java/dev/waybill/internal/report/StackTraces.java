package dev.waybill.internal.report;

import dev.waybill.InvalidMessageException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Text;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Writes exceptions for a log: bounded, and with each message kept to one line, so that none can forge a record. */
public enum StackTraces {
    WITH_MESSAGES,
    WITHOUT_MESSAGES;

    private static final int MAX_FRAMES = 30;
    private static final int MAX_SUPPRESSED = 3;
    private static final int MAX_MESSAGE = 1000;
    private static final int MAX_MESSAGE_IN_LINE = 200;
    private static final int MAX_BRIEF = 3000;
    private static final int MAX_BRIEF_CAUSES = 4;
    private static final String CAUSED_BY = "\nCaused by: ";

    /** Equal for failures that were thrown at the same place. Messages are left out, since they often hold an id. */
    public static List<Object> kind(Throwable failure) {
        return Failures.causes(failure).stream()
                .<Object>map(cause -> List.of(cause.getClass().getName(), ownFrames(cause)))
                .toList();
    }

    /** The failure and its causes, with their frames. */
    public String full(Throwable failure) {
        StringJoiner trace = new StringJoiner(CAUSED_BY);
        List<Throwable> causes = Failures.causes(failure);
        for (int i = 0; i < causes.size(); i++) {
            StringBuilder text = new StringBuilder(withFrames(at(causes, i), causes.get(i)));
            Throwable[] suppressed = causes.get(i).getSuppressed();
            for (int j = 0; j < Math.min(suppressed.length, MAX_SUPPRESSED); j++) {
                text.append("\nSuppressed: ").append(withFrames(at(causes, i + 1), suppressed[j]));
            }
            trace.add(text);
        }
        return trace.toString();
    }

    /** For a dead letter: the first causes and the root, each with its own frames and an equal share of the room. */
    public String brief(Throwable failure) {
        List<Throwable> causes = Failures.causes(failure);
        int shown = Math.min(causes.size(), MAX_BRIEF_CAUSES);
        int share = MAX_BRIEF / shown - CAUSED_BY.length();
        StringJoiner trace = new StringJoiner(CAUSED_BY);
        for (int i = 0; i < shown; i++) {
            int depth = i == shown - 1 ? causes.size() - 1 : i;
            StringBuilder text =
                    new StringBuilder(Text.line(at(causes, depth).heading(causes.get(depth), MAX_MESSAGE), share / 2));
            for (StackTraceElement frame : ownFrames(causes.get(depth))) {
                String line = "\n\tat " + Text.line(frame.toString());
                if (text.length() + line.length() > share
                        || frame.getClassName().startsWith("dev.waybill.internal.dispatch.")) {
                    break;
                }
                text.append(line);
            }
            trace.add(text);
        }
        return trace.toString();
    }

    /** The failure and its root cause, with no frames. */
    public String line(Throwable failure) {
        List<Throwable> causes = Failures.causes(failure);
        int root = causes.size() - 1;
        String outer = heading(failure, MAX_MESSAGE_IN_LINE);
        return root == 0
                ? outer
                : outer + "; caused by " + at(causes, root).heading(causes.get(root), MAX_MESSAGE_IN_LINE);
    }

    /** Below Waybill's own exceptions are those of a parser or driver, which may quote a payload or a login. */
    private StackTraces at(List<Throwable> causes, int depth) {
        boolean belowOurs = causes.stream()
                .limit(depth)
                .anyMatch(above ->
                        above instanceof InvalidMessageException || above instanceof TransportUnavailableException);
        return belowOurs ? WITHOUT_MESSAGES : this;
    }

    private String heading(Throwable failure, int limit) {
        String message = this == WITH_MESSAGES ? failure.getMessage() : null;
        return failure.getClass().getName() + (message == null ? "" : ": " + Text.line(message, limit));
    }

    private static String withFrames(StackTraces style, Throwable failure) {
        return Arrays.stream(failure.getStackTrace())
                .limit(MAX_FRAMES)
                .map(frame -> "\n\tat " + Text.line(frame.toString()))
                .collect(Collectors.joining("", style.heading(failure, MAX_MESSAGE), ""));
    }

    /** The frames above the reflective call. Those below it change as the JVM warms up. */
    private static List<StackTraceElement> ownFrames(Throwable failure) {
        return Arrays.stream(failure.getStackTrace())
                .limit(MAX_FRAMES)
                .takeWhile(frame -> !frame.getClassName().startsWith("jdk.internal.reflect."))
                .toList();
    }
}
