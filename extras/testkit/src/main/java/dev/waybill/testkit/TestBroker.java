package dev.waybill.testkit;

import dev.waybill.DeadLetter;
import dev.waybill.Headers;
import dev.waybill.MessageTimeoutException;
import dev.waybill.MessagingException;
import dev.waybill.ReplyException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The injectable stand-in for every transport of the application. It keeps a record of what is published, and its clock
 * moves only through {@link #advance}. Methods throw {@link IllegalArgumentException} for a pattern or type that no handler
 * or client of the deployment has.
 */
public interface TestBroker {
    /** Sends an event in the lowest version whose handler takes this payload. It is validated first. */
    default void send(String pattern, Object payload) {
        send(pattern, payload, Headers.empty());
    }

    /** Sends an event with headers. {@code waybill-version} among them chooses the version, and {@code waybill-id} the id. */
    void send(String pattern, Object payload, Headers headers);

    /** Sends an event as a plain client would: these bytes, unchecked, and these headers alone. */
    void sendRaw(String pattern, byte[] body, Headers headers);

    /**
     * Waits until no handler runs and nothing is due, also among the events that handlers publish in turn. Events that
     * wait for a retry or a delay, and queues with {@code autostart=false}, do not count.
     *
     * @throws AssertionError after 30 seconds
     */
    void awaitQuiet();

    /** Moves the clock, stopping at each retry and each end of a delay on the way until all is quiet again. */
    void advance(Duration time);

    /**
     * Answers a client's requests in place of a handler, on the caller's thread. The function may return an
     * {@code Optional} or null for no value, throw {@link ReplyException} for an error reply, or throw a
     * {@link MessagingException} such as {@link MessageTimeoutException}, which the caller then gets.
     */
    <Q> void stub(String pattern, Class<Q> requestType, Function<? super Q, ? extends @Nullable Object> answer);

    /** The events or requests that clients have sent, oldest first. Those of {@link #send} are not among them. */
    List<Published> published(String pattern);

    /** Their payloads. */
    default <T> List<T> published(String pattern, Class<T> type) {
        return published(pattern).stream().map(message -> message.payload(type)).toList();
    }

    /** The dead letters of an event pattern, oldest first. */
    List<DeadLetter> deadLetters(String pattern);
}
