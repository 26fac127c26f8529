package dev.waybill.internal.dispatch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.Reasons;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.connection.MessageIds;
import dev.waybill.internal.connection.OutgoingMessage;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Failures;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Wire;
import java.lang.System.Logger;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers the callers of requests. */
final class ReplySender {

    private static final Logger LOG = System.getLogger(ReplySender.class.getName());
    private static final long LIFETIME = TimeUnit.SECONDS.toNanos(30);

    private final Consumer<OutgoingMessage> connection;
    private final Timekeeper time;
    private final ThrottledLog unsent = new ThrottledLog(LOG);

    ReplySender(Consumer<OutgoingMessage> connection, Timekeeper time) {
        this.connection = connection;
        this.time = time;
    }

    /** A reply with no value has no content type, which tells it from an empty text. */
    void result(ReceivedMessage request, byte @Nullable [] body) {
        if (body == null) {
            send(request, null, Map.of(), new byte[0]);
        } else {
            String content = requireNonNull(request.route).method().contract().content();
            send(request, ContentTypes.mediaType(content), Map.of(), body);
        }
    }

    void error(ReceivedMessage request, Rejection why) {
        error(request, why.reason(), why.detail());
    }

    void error(ReceivedMessage request, String code, String message) {
        send(
                request,
                ContentTypes.mediaType(ContentTypes.TEXT),
                Map.of(Wire.ERROR_CODE, code),
                message.getBytes(UTF_8));
    }

    private void send(ReceivedMessage request, @Nullable String contentType, Map<String, String> headers, byte[] body) {
        if (request.delivery().replyTo() != null) {
            connection.accept(new Reply(
                    request,
                    new OutgoingMessage.Content(MessageIds.next(), request.pattern(), contentType, headers, body)));
        }
    }

    private final class Reply extends OutgoingMessage {
        private final ReceivedMessage request;
        private final AtomicBoolean ended = new AtomicBoolean();

        Reply(ReceivedMessage request, Content content) {
            super(content, time, time.nanoTime() + LIFETIME);
            this.request = request;
        }

        @Override
        public Kind kind() {
            return Kind.REPLY;
        }

        @Override
        public boolean requiresConsumer() {
            return false;
        }

        @Override
        public ReplyAddress replyTo() {
            return requireNonNull(request.delivery().replyTo());
        }

        @Override
        public void confirm() {
            ended.set(true);
        }

        @Override
        public void fail(MessagingException failure) {
            if (ended.getAndSet(true)) {
                return;
            }
            unsent.warn(() -> "The reply to " + request + " was not sent: " + Failures.summary(failure));
            if (failure instanceof InvalidMessageException && !headers().containsKey(Wire.ERROR_CODE)) {
                error(request, Reasons.TOO_LARGE, "The request ran, but its reply is larger than the broker takes");
            }
        }
    }
}
