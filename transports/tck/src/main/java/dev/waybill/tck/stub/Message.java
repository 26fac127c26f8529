package dev.waybill.tck.stub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessagingException;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.ReplyAddress;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** An outgoing message whose fate a test can wait for. */
public final class Message implements Outgoing {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /** Completes with the confirm, or with the failure. */
    public final CompletableFuture<Void> fate = new CompletableFuture<>();

    private final String id;
    private final Kind kind;
    private final String pattern;
    private final Map<String, String> headers;
    private final byte[] body;

    /** With a random id. */
    public Message(Kind kind, String pattern, Map<String, String> headers, byte[] body) {
        this(UUID.randomUUID().toString(), kind, pattern, headers, body);
    }

    /** With the given id. */
    public Message(String id, Kind kind, String pattern, Map<String, String> headers, byte[] body) {
        this.id = id;
        this.kind = kind;
        this.pattern = pattern;
        this.headers = headers;
        this.body = body;
    }

    /** An event with no headers. */
    public static Message event(String pattern, String text) {
        return new Message(Kind.EVENT, pattern, Map.of(), text.getBytes(UTF_8));
    }

    /** Fails the test unless the transport confirms it within a minute. */
    public void awaitConfirm() {
        assertThat(fate).succeedsWithin(PATIENCE);
    }

    /** Fails the test unless the transport refuses it within a minute, and returns the cause. */
    public Throwable awaitFailure() {
        return assertThat(fate)
                .failsWithin(PATIENCE)
                .withThrowableOfType(ExecutionException.class)
                .havingCause()
                .actual();
    }

    @Override
    public Kind kind() {
        return kind;
    }

    @Override
    public String pattern() {
        return pattern;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public String contentType() {
        return "text/plain";
    }

    @Override
    public Map<String, String> headers() {
        return headers;
    }

    @Override
    public byte[] body() {
        return body;
    }

    @Override
    public boolean requiresConsumer() {
        return true;
    }

    @Override
    public Duration timeLeft() {
        return PATIENCE;
    }

    @Override
    public ReplyAddress replyTo() {
        throw new IllegalStateException("Not a reply");
    }

    @Override
    public void confirm() {
        fate.complete(null);
    }

    @Override
    public void fail(MessagingException failure) {
        fate.completeExceptionally(failure);
    }
}
