package dev.waybill.asyncapi.internal;

import dev.waybill.internal.contract.Contract;
import dev.waybill.internal.contract.Contracts;
import dev.waybill.internal.contract.Operation;
import java.lang.reflect.Type;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A handler's or client's use of a contract.
 *
 * @param keyed whether a parameter gives its ordering key
 * @param delayed whether a parameter gives its delay
 */
record Use(
        Operation operation,
        boolean receives,
        @Nullable Type payload,
        boolean broadcast,
        boolean keyed,
        boolean delayed) {
    /** By contract, and handlers first, since theirs is the type that a message must fit. */
    static List<Use> all(Contracts contracts) {
        return Stream.concat(
                        contracts.handlers().stream()
                                .map(handler -> new Use(
                                        handler.operation(),
                                        true,
                                        handler.payload(),
                                        handler.isBroadcast(),
                                        false,
                                        false)),
                        contracts.clients().stream()
                                .map(client -> new Use(
                                        client.operation(),
                                        false,
                                        client.payload(),
                                        false,
                                        client.keyIndex() >= 0,
                                        client.delayIndex() >= 0)))
                .sorted(Comparator.<Use, String>comparing(use -> use.contract().pattern())
                        .thenComparingInt(use -> use.contract().version())
                        .thenComparing(use -> use.contract().content())
                        .thenComparing(use -> !use.receives())
                        .thenComparing(use -> use.operation().name()))
                .toList();
    }

    Contract contract() {
        return operation.contract();
    }

    String action() {
        return receives ? "receive" : "send";
    }

    /** A topic's channel has the messages of several patterns. */
    String messageInChannel() {
        return (operation.topic() == null ? "" : contract().pattern() + ".") + message();
    }

    /** The name of its message within the pattern. */
    String message() {
        return "v" + contract().version() + "." + contract().content();
    }
}
