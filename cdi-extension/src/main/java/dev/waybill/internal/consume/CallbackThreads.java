package dev.waybill.internal.consume;

/** Marks the threads that a stop waits for, since those must not wait for a stop. */
final class CallbackThreads {
    private static final ThreadLocal<Boolean> INSIDE = new ThreadLocal<>();

    private CallbackThreads() {}

    static boolean inside() {
        return INSIDE.get() != null;
    }

    static void run(Runnable task) {
        INSIDE.set(true);
        try {
            task.run();
        } finally {
            INSIDE.remove();
        }
    }
}
