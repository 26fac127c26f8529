package dev.waybill;

import jakarta.enterprise.util.TypeLiteral;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The injectable client for patterns that are known only at run time. It has the keys, validation, filters, transactions
 * and failures of a {@link MessageClient}. A name that is no pattern fails with {@link InvalidMessageException}.
 */
public interface MessageBus {
    /** A message of this pattern, in version 1 and as JSON, with nothing else set. */
    Message to(String pattern);

    /** Publishes an event, and waits for the broker's confirm. */
    default void publish(String pattern, Object payload) {
        to(pattern).publish(payload);
    }

    /** Sends a request, and waits for its reply. */
    default <R> R request(String pattern, Object payload, Class<R> reply) {
        return to(pattern).request(payload, reply);
    }

    /** All of a message but its payload. It is immutable, so it can be kept and shared. */
    interface Message {
        /** As {@link EventPattern#version()}. */
        Message version(int version);

        /** As {@link EventPattern#content()}. */
        Message content(String content);

        /** As {@link EventPattern#topic()}. By default it is the topic that this application's annotations give the pattern. */
        Message topic(String topic);

        /** As a parameter with {@link OrderingKey}. */
        Message key(Object key);

        /** As a parameter with {@link Delay}, counted from each publish. */
        Message delay(@Nullable Duration delay);

        /** As a parameter with {@link Delay}. */
        Message notBefore(@Nullable Instant time);

        /** Adds or replaces a header. */
        Message header(String name, String value);

        /** Publishes an event, and waits for the broker's confirm. */
        void publish(Object payload);

        /** Publishes an event. The stage completes with the broker's confirm, and has every failure. */
        CompletionStage<Void> publishAsync(Object payload);

        /** Sends a request, and waits for its reply. */
        @SuppressWarnings("unchecked") // The class of a primitive is typed as its box.
        default <R> R request(Object payload, Class<R> reply) {
            return (R) request(payload, (Type) reply);
        }

        /** The same for a generic reply. An {@code Optional} accepts one with no value. */
        @SuppressWarnings("unchecked") // The reply is decoded as that type.
        default <R> R request(Object payload, TypeLiteral<R> reply) {
            return (R) request(payload, reply.getType());
        }

        /** The same for a type that is known only at run time. */
        Object request(Object payload, Type reply);

        /** Sends a request. The stage completes with the reply, and has every failure. */
        @SuppressWarnings("unchecked") // The reply is decoded as that type.
        default <R> CompletionStage<R> requestAsync(Object payload, Class<R> reply) {
            return (CompletionStage<R>) requestAsync(payload, (Type) reply);
        }

        /** The same for a generic reply. */
        @SuppressWarnings("unchecked") // The reply is decoded as that type.
        default <R> CompletionStage<R> requestAsync(Object payload, TypeLiteral<R> reply) {
            return (CompletionStage<R>) requestAsync(payload, reply.getType());
        }

        /** The same for a type that is known only at run time. */
        CompletionStage<Object> requestAsync(Object payload, Type reply);
    }
}
