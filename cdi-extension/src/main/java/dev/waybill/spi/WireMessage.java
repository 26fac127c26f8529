package dev.waybill.spi;

import dev.waybill.Headers;
import dev.waybill.WithHeaders;

/** A received body with its headers. Metadata that a broker keeps in fields of its own appears under {@link Wire} names. */
public interface WireMessage extends WithHeaders {
    /** The body, not copied. */
    byte[] body();

    /** All headers. Called rarely, so it may be built on demand. */
    Headers headers();
}
