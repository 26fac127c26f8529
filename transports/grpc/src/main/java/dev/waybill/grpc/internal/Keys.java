package dev.waybill.grpc.internal;

import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Values;

/** The keys that servers and clients have alike. */
final class Keys {
    private Keys() {}

    static int maxMessageSize(Section section) {
        return (int) Math.min(
                Integer.MAX_VALUE, section.get("max-message-size", Values::size).orElse(4L << 20));
    }

    /** Reports a section that asks for both TLS and plaintext, or for neither. */
    static boolean isPlaintext(Section section, boolean tls, String tlsKeys) {
        boolean plaintext = section.get("plaintext", Values::flag).orElse(false);
        if (plaintext && tls) {
            section.reject("plaintext", "contradicts the tls keys beside it; remove one or the other");
        } else if (!plaintext && !tls) {
            section.reject("plaintext", "is not true, and there is no TLS; set " + tlsKeys + ", or say plaintext=true");
        }
        return !tls;
    }
}
