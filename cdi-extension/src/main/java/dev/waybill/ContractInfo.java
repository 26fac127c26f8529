package dev.waybill;

/**
 * One handler or client method of this application.
 *
 * @param pattern what it handles or sends
 * @param version the contract's version
 * @param content the contract's content token, such as {@code json}
 * @param destination its topic, or else its pattern
 * @param request whether it is a request, and not an event
 * @param role what the method does with it
 * @param method the simple name of its class, and its own
 */
public record ContractInfo(
        String pattern, int version, String content, String destination, boolean request, Role role, String method) {
    /** What a method does with a contract. */
    public enum Role {
        HANDLER,
        /** A handler that {@code waybill.consume} leaves out. */
        IDLE_HANDLER,
        CLIENT
    }
}
