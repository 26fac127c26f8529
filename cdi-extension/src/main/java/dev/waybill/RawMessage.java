package dev.waybill;

/** A received message, undecoded. */
public interface RawMessage extends MessageMetadata {
    /** A copy of the body as it arrived. */
    byte[] bytes();
}
