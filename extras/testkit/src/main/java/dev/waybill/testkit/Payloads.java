package dev.waybill.testkit;

import static java.util.Objects.requireNonNull;

import dev.waybill.MessageBus;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.codec.Codecs;
import dev.waybill.internal.contract.ClientMethod;
import dev.waybill.internal.contract.Contract;
import dev.waybill.internal.contract.Contracts;
import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.contract.Types;
import java.lang.invoke.MethodType;
import java.lang.reflect.Type;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Finds a pattern's contracts, and reads and writes their payloads as the application does. */
record Payloads(Contracts contracts, Codecs codecs) {
    HandlerMethod handlerFor(String pattern, Object payload, OptionalLong version) {
        return contracts.handlers().stream()
                .filter(handler -> handler.contract().pattern().equals(pattern)
                        && !handler.operation().request())
                .filter(handler -> version.isEmpty() || handler.contract().version() == version.getAsLong())
                .filter(handler ->
                        handler.payload() == null || boxed(handler.payload()).isInstance(payload))
                .min(Comparator.comparingInt(handler -> handler.contract().version()))
                .orElseThrow(() -> new IllegalArgumentException("No handler of the event '" + pattern + "' takes a "
                        + payload.getClass().getName() + "; name its class in @AddBeanClasses"));
    }

    /** There may be none if the application has a bus. */
    List<ClientMethod> clientsOf(String pattern) {
        List<ClientMethod> clients = contracts.clients().stream()
                .filter(client -> client.operation().pattern().equals(pattern))
                .toList();
        if (clients.isEmpty() && !contracts.injected().contains(MessageBus.class)) {
            throw new IllegalArgumentException("No @MessageClient of this test sends '" + pattern + "'");
        }
        return clients;
    }

    byte[] encode(Contract contract, @Nullable Type type, Object value) {
        return type == null ? new byte[0] : codec(contract, type).encode(value);
    }

    Codec codec(Contract contract, Type type) {
        synchronized (codecs) {
            return requireNonNull(codecs.codec(contract.content(), type, true, problem -> {
                throw new IllegalArgumentException(contract + " " + problem);
            }));
        }
    }

    static Class<?> boxed(Type type) {
        return MethodType.methodType(Types.raw(type)).wrap().returnType();
    }
}
