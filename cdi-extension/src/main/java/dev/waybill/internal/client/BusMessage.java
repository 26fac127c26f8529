package dev.waybill.internal.client;

import static java.util.Objects.requireNonNull;

import dev.waybill.Headers;
import dev.waybill.InvalidMessageException;
import dev.waybill.MessageBus;
import dev.waybill.internal.contract.Contract;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * What a caller of the bus has set.
 *
 * @param keyed whether a key was given, even a null one
 * @param delay a Duration or an Instant
 */
record BusMessage(
        Bus bus,
        Contract contract,
        @Nullable String topic,
        Headers headers,
        boolean keyed,
        @Nullable Object orderingKey,
        @Nullable Object delay)
        implements MessageBus.Message {
    @Override
    public BusMessage version(int version) {
        if (version < 1) {
            throw new InvalidMessageException("Versions start at 1, not " + version);
        }
        return with(new Contract(contract.pattern(), version, contract.content()));
    }

    @Override
    public BusMessage content(String content) {
        return with(new Contract(contract.pattern(), contract.version(), content));
    }

    @Override
    public BusMessage topic(String name) {
        Bus.checkName(name);
        return new BusMessage(bus, contract, name, headers, keyed, orderingKey, delay);
    }

    @Override
    public BusMessage key(Object key) {
        return new BusMessage(bus, contract, topic, headers, true, key, delay);
    }

    @Override
    public BusMessage delay(@Nullable Duration wait) {
        return new BusMessage(bus, contract, topic, headers, keyed, orderingKey, wait);
    }

    @Override
    public BusMessage notBefore(@Nullable Instant time) {
        return new BusMessage(bus, contract, topic, headers, keyed, orderingKey, time);
    }

    @Override
    public BusMessage header(String name, String value) {
        return new BusMessage(
                bus,
                contract,
                topic,
                headers.with(name, requireNonNull(value, () -> "The header '" + name + "' is null")),
                keyed,
                orderingKey,
                delay);
    }

    @Override
    public void publish(Object payload) {
        var unused = bus.send(this, payload, null, false);
    }

    @Override
    public CompletionStage<Void> publishAsync(Object payload) {
        return cast(bus.send(this, payload, null, true));
    }

    @Override
    public Object request(Object payload, Type reply) {
        return cast(bus.send(this, payload, reply, false));
    }

    @Override
    public CompletionStage<Object> requestAsync(Object payload, Type reply) {
        return cast(bus.send(this, payload, reply, true));
    }

    private BusMessage with(Contract other) {
        return new BusMessage(bus, other, topic, headers, keyed, orderingKey, delay);
    }

    // The reply was decoded as that type, and only a Void one is null.
    @SuppressWarnings({"unchecked", "NullAway", "TypeParameterUnusedInFormals"})
    private static <T> T cast(@Nullable Object result) {
        return (T) result;
    }
}
