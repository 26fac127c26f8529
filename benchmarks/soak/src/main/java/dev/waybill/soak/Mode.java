package dev.waybill.soak;

import java.util.Locale;

/** What a run checks beside losses, or how it breaks the consumers to show that a check can fail. */
enum Mode {
    PLAIN,
    /** Handlers return before their work is done, which must lose events. */
    ACK_FIRST,
    ORDERED,
    /** Order is checked but not kept, which must show. */
    ORDER_OFF;

    boolean checksOrder() {
        return this == ORDERED || this == ORDER_OFF;
    }

    /** As in its argument. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
