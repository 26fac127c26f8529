package dev.waybill;

/** A message about to be sent, as a {@link ClientFilter} sees it. */
public interface OutboundMessage extends WithHeaders {
    /** The pattern. */
    String pattern();

    /** The contract's version. */
    int version();

    /**
     * Adds or replaces a header.
     *
     * @throws InvalidMessageException if the name is malformed, or belongs to Waybill or a broker
     */
    void setHeader(String name, String value);
}
