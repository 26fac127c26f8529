package dev.waybill.internal.consume;

/** Marks the threads that run handlers and observers. A stop waits for those, so one that they call must not wait. */
final class CallbackThreads {
    private static final ThreadLocal<Boolean> INSIDE = new ThreadLocal<>();

    private CallbackThreads() {}

    static boolean inside() {
        return INSIDE.get() != null;
    }

    static void enter() {
        INSIDE.set(true);
    }

    static void leave() {
        INSIDE.remove();
    }

    static void run(Runnable callback) {
        try {
            enter();
            callback.run();
        } finally {
            leave();
        }
    }
}
