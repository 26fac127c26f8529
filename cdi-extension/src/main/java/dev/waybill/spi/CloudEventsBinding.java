package dev.waybill.spi;

/** How a broker's headers carry the attributes of a CloudEvent in binary mode. */
public enum CloudEventsBinding {
    /** For a broker that the specification has no binding for: {@code ce-<attribute>}, with the value as it is. */
    PLAIN,
    /** {@code cloudEvents_<attribute>}. */
    AMQP,
    /** {@code ce-<attribute>}, percent-encoded, and with {@code ce-datacontenttype}. */
    NATS
}
