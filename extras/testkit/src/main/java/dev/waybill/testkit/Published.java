package dev.waybill.testkit;

import dev.waybill.WithHeaders;

/** A message that a client sent. */
public interface Published extends WithHeaders {
    /** The version of its contract. */
    int version();

    /** A copy of the body. */
    byte[] bytes();

    /** The body, read back as the type that the client declares. */
    <T> T payload(Class<T> type);
}
