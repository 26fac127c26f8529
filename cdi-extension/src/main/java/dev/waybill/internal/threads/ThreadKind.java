package dev.waybill.internal.threads;

/** What handlers run on. */
public enum ThreadKind {
    /** Managed threads where the server has them, else virtual ones from JDK 24, else platform threads. */
    AUTO,
    PLATFORM,
    VIRTUAL
}
