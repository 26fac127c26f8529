package dev.waybill.testkit;

import static java.util.Objects.requireNonNull;

import dev.waybill.Headers;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.content.BinaryCloudEvent;
import dev.waybill.internal.content.Body;
import dev.waybill.internal.content.StructuredCloudEvent;
import dev.waybill.internal.contract.ClientMethod;
import dev.waybill.internal.contract.Contract;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Wire;
import java.lang.reflect.Type;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A recorded message, with the means to read it. */
record Sent(Outgoing message, Payloads payloads) implements Published {
    @Override
    public int version() {
        return (int) Wire.number(header(Wire.VERSION)).orElseThrow();
    }

    @Override
    public @Nullable String header(String name) {
        StructuredCloudEvent event = StructuredCloudEvent.read(body());
        if (event != null && BinaryCloudEvent.isAttribute(name)) {
            return event.attributes().header(name);
        }
        return Headers.of(message.headers())
                .with(Wire.ID, message.id())
                .with(Wire.CONTENT_TYPE, requireNonNull(message.contentType()))
                .header(name);
    }

    @Override
    public byte[] bytes() {
        return message.body().clone();
    }

    @Override
    @SuppressWarnings("unchecked") // The class of a primitive is typed as its box.
    public <T> T payload(Class<T> type) {
        Optional<ClientMethod> client = client();
        Type declared = client.isPresent() ? client.get().payload() : type;
        Object value = declared == null
                ? message.body()
                : payloads.codec(contract(), declared).decode(data().bytes(), data().mediaType());
        if (!Payloads.boxed(type).isInstance(value)) {
            throw new IllegalArgumentException(
                    contract() + " carries a " + value.getClass().getName() + ", not a " + type.getName());
        }
        return (T) value;
    }

    Contract contract() {
        return new Contract(
                Wiretap.patternOf(message), version(), ContentTypes.token(requireNonNull(data().mediaType())));
    }

    /** Empty if only the bus sends its contract. */
    Optional<ClientMethod> client() {
        Contract contract = contract();
        return payloads.clientsOf(contract.pattern()).stream()
                .filter(client -> client.operation().contract().equals(contract))
                .findFirst();
    }

    private Body body() {
        return new Body(message.body(), message.contentType());
    }

    private Body data() {
        StructuredCloudEvent event = StructuredCloudEvent.read(body());
        return event == null ? body() : event.data();
    }
}
