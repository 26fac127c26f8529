package dev.waybill.nats;

import dev.waybill.spi.Wire;
import dev.waybill.spi.WireMessage;
import io.nats.client.Message;
import io.nats.client.impl.Headers;
import org.jspecify.annotations.Nullable;

/** A message from the server, whose headers are decoded on demand. */
class IncomingMessage implements WireMessage {
    final Message message;
    final @Nullable String pattern;

    /** Most headers that the core asks for are absent, and the client's own views of the names are slow to walk. */
    private volatile String @Nullable [] names;

    /** The pattern stands in for a missing header. It is null where the queue has only one. */
    IncomingMessage(Message message, @Nullable String pattern) {
        this.message = message;
        this.pattern = pattern;
    }

    @Override
    public final byte[] body() {
        return message.getData();
    }

    @Override
    public final @Nullable String header(String name) {
        String value = has(name) ? HeaderText.find(message.getHeaders(), name) : null;
        return value == null && name.equalsIgnoreCase(Wire.PATTERN) ? pattern : value;
    }

    @Override
    public final int headerCount() {
        Headers headers = message.getHeaders();
        return headers == null ? 0 : headers.size();
    }

    /** The size on the wire, with every value of a repeated name, since all of that is in memory. */
    @Override
    public final long headerBytes() {
        Headers headers = message.getHeaders();
        return headers == null ? 0 : headers.serializedLength();
    }

    @Override
    public final dev.waybill.Headers headers() {
        dev.waybill.Headers all = HeaderText.all(message.getHeaders());
        return pattern == null || all.header(Wire.PATTERN) != null ? all : all.with(Wire.PATTERN, pattern);
    }

    private boolean has(String name) {
        String[] known = names;
        if (known == null) {
            Headers headers = message.getHeaders();
            known = headers == null ? new String[0] : headers.keySet().toArray(new String[0]);
            names = known;
        }
        for (String each : known) {
            if (each.equalsIgnoreCase(name)) {
                return true;
            }
        }
        return false;
    }
}
