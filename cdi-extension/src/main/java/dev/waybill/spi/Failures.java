package dev.waybill.spi;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads exceptions from code that Waybill does not own. */
public final class Failures {
    private static final int MAX_CAUSES = 20;

    private Failures() {}

    /** The failure or its first cause of this type. */
    public static <T extends Throwable> Optional<T> find(Throwable failure, Class<T> type) {
        for (Throwable cause : causes(failure)) {
            if (type.isInstance(cause)) {
                return Optional.of(type.cast(cause));
            }
        }
        return Optional.empty();
    }

    /** The exception inside a wrapper, for the caller to throw. An Error is thrown from here. */
    public static Exception unwrap(Exception wrapper) {
        if (wrapper.getCause() instanceof Error error) {
            throw error;
        }
        return wrapper.getCause() instanceof Exception cause ? cause : wrapper;
    }

    /** One line, with the root cause if that adds anything. */
    public static String summary(Throwable failure) {
        Throwable root = root(failure);
        String outer = named(failure);
        boolean repeats = root.equals(failure) || outer.contains(String.valueOf(root.getMessage()));
        return Text.line(repeats ? outer : outer + "; caused by " + named(root));
    }

    /** The innermost cause, or the failure itself. */
    public static Throwable root(Throwable failure) {
        List<Throwable> causes = causes(failure);
        return causes.get(causes.size() - 1);
    }

    private static String named(Throwable failure) {
        String name = failure.getClass().getSimpleName();
        return failure.getMessage() == null ? name : name + ": " + failure.getMessage();
    }

    /** The failure and its causes, outermost first. */
    public static List<Throwable> causes(Throwable failure) {
        List<Throwable> causes = new ArrayList<>(2);
        for (Throwable cause = failure; cause != null && causes.size() < MAX_CAUSES; cause = cause.getCause()) {
            causes.add(cause);
        }
        return causes;
    }
}
