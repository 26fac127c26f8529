package dev.waybill.internal.dispatch;

/** The application's observers of Waybill's CDI events. */
public interface Observers {
    /** Whether there is a synchronous observer of exactly this type. */
    boolean observes(Class<?> type);

    /** Tells the observers, on this thread. What they throw is logged. */
    void fire(Object event);
}
