package dev.waybill.spi;

import dev.waybill.Headers;
import dev.waybill.WithHeaders;

/** A received body with its headers. Metadata that a broker keeps in fields of its own appears under {@link Wire} names. */
public interface WireMessage extends WithHeaders {
    /** The body, not copied. */
    byte[] body();

    /** All headers. Called rarely, so it may be built on demand. */
    Headers headers();

    /** The bytes that it counts for against {@code max-buffered}. */
    default long weight() {
        return body().length + headerBytes();
    }

    /** How many headers it has, give or take a few of the broker's. The core asks of every message, so answer cheaply. */
    default int headerCount() {
        return headers().asMap().size();
    }

    /** Roughly the bytes of its headers' names and values, and never less than their characters. As cheap, if possible. */
    default long headerBytes() {
        return Wire.size(headers().asMap());
    }
}
