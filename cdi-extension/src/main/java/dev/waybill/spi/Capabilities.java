package dev.waybill.spi;

/**
 * The three facts that a transport states.
 *
 * @param redelivery it keeps a queue: unsettled events come back, and it can retry after a delay
 * @param deadLetter it stores dead letters
 * @param requestResponse it carries requests and replies
 */
public record Capabilities(boolean redelivery, boolean deadLetter, boolean requestResponse) {
    /** Whether an event can always be retried or kept. */
    public boolean lossless() {
        return redelivery && deadLetter;
    }
}
