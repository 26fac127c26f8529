package dev.waybill.nats;

import dev.waybill.spi.Wire;
import dev.waybill.spi.WireMessage;
import io.nats.client.Message;
import org.jspecify.annotations.Nullable;

/** A message from the server, whose headers are decoded on demand. */
class Incoming implements WireMessage {
    final Message message;
    private final @Nullable String pattern;

    /** The pattern stands in for a missing header. It is null where the queue has only one. */
    Incoming(Message message, @Nullable String pattern) {
        this.message = message;
        this.pattern = pattern;
    }

    @Override
    public final byte[] body() {
        return message.getData();
    }

    @Override
    public final @Nullable String header(String name) {
        String value = HeaderText.find(message.getHeaders(), name);
        return value == null && name.equalsIgnoreCase(Wire.PATTERN) ? pattern : value;
    }

    @Override
    public final dev.waybill.Headers headers() {
        dev.waybill.Headers all = HeaderText.all(message.getHeaders());
        return pattern == null || all.header(Wire.PATTERN) != null ? all : all.with(Wire.PATTERN, pattern);
    }
}
