package dev.waybill.internal.dispatch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessageTimeoutException;
import dev.waybill.MessagingException;
import dev.waybill.Reasons;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.connection.MessageIds;
import dev.waybill.internal.connection.OutgoingMessage;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.connection.SendWindow;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Failures;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.Text;
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Wire;
import java.lang.System.Logger;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Answers the callers of one queue's requests. Replies that the broker has not yet taken are bounded by
 * {@code max-buffered}: beyond it a worker waits after its reply, and so starts no further request.
 */
final class ReplySender {
    private static final Logger LOG = System.getLogger(ReplySender.class.getName());
    private static final Duration DEFAULT_LIFETIME = Duration.ofSeconds(30);
    private static final Duration LONGEST_LIFETIME = Duration.ofHours(1);
    private static final int MAX_UNSENT = 50_000;
    private static final byte[] NO_VALUE = {};

    private final ReconnectingTransport connection;
    private final Timekeeper time;
    private final SendWindow unsent;
    private final ThrottledLog failures = new ThrottledLog(LOG);

    ReplySender(QueuePlan plan, ReconnectingTransport connection, Timekeeper time) {
        this.connection = connection;
        this.time = time;
        unsent = connection.newWindow(MAX_UNSENT, plan.spec().limits().maxBuffered(), time);
    }

    /** A reply with no value has no content type, which tells it from an empty text. */
    void result(ReceivedMessage request, byte @Nullable [] body) {
        String content = requireNonNull(request.route).method().contract().content();
        String contentType = body == null ? null : ContentTypes.mediaType(content);
        sendFromWorker(
                request,
                new OutgoingMessage.Content(
                        MessageIds.next(),
                        request.pattern(),
                        contentType,
                        Map.of(),
                        requireNonNullElse(body, NO_VALUE)));
    }

    void error(ReceivedMessage request, Rejection why) {
        error(request, why.reason(), why.detail());
    }

    void error(ReceivedMessage request, String code, String message) {
        sendFromWorker(request, errorContent(request.pattern(), code, message));
    }

    /** It does not block, and so stays silent if even the count of unsent replies is at its bound. */
    void overloaded(ReceivedMessage request) {
        ReplyAddress address = request.delivery().replyTo();
        if (address != null && !unsent.isFullByCount()) {
            String message = "The request did not run, since too many others were waiting";
            new Reply(
                            errorContent(request.pattern(), Reasons.OVERLOADED, message),
                            address,
                            request.id(),
                            deadline(request))
                    .send(false);
        }
    }

    private void sendFromWorker(ReceivedMessage request, OutgoingMessage.Content content) {
        ReplyAddress address = request.delivery().replyTo();
        if (address != null) {
            new Reply(content, address, request.id(), deadline(request)).send(true);
            unsent.awaitRoom();
        }
    }

    /** A reply is kept for as long as its caller waits. */
    private long deadline(ReceivedMessage request) {
        return request.receivedAt()
                + (request.timeoutNanos > 0
                        ? Math.min(request.timeoutNanos, LONGEST_LIFETIME.toNanos())
                        : DEFAULT_LIFETIME.toNanos());
    }

    private static OutgoingMessage.Content errorContent(String pattern, String code, String message) {
        return new OutgoingMessage.Content(
                MessageIds.next(),
                pattern,
                ContentTypes.mediaType(ContentTypes.TEXT),
                Map.of(Wire.ERROR_CODE, code),
                message.getBytes(UTF_8));
    }

    /** It does not refer to its request, whose body would stay in memory with it. */
    private final class Reply extends OutgoingMessage {
        private final ReplyAddress address;
        private final @Nullable String requestId;
        private final AtomicBoolean ended = new AtomicBoolean();
        private volatile boolean inWindow;

        Reply(Content content, ReplyAddress address, @Nullable String requestId, long deadline) {
            super(content, time, deadline);
            this.address = address;
            this.requestId = requestId;
        }

        /** Most replies are written before the send returns, and those never enter the window. */
        void send(boolean mayBlock) {
            if (mayBlock) {
                connection.sendMayBlock(this);
            } else {
                connection.send(this);
            }
            if (!ended.get()) {
                inWindow = true;
                unsent.addAnyway(this);
                if (ended.get()) {
                    unsent.remove(this);
                }
            }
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
            return address;
        }

        @Override
        public void confirm() {
            end();
        }

        @Override
        public void fail(MessagingException failure) {
            if (!end()) {
                return;
            }
            failures.warn(() -> "The reply to '" + Text.line(pattern()) + "' (id " + Text.line(requestId)
                    + ") was not sent: " + Failures.summary(failure));
            if (failure instanceof InvalidMessageException && !headers().containsKey(Wire.ERROR_CODE)) {
                String message = "The request ran, but its reply is larger than the broker takes";
                new Reply(errorContent(pattern(), Reasons.TOO_LARGE, message), address, requestId, deadline())
                        .send(false);
            }
        }

        @Override
        protected void expire() {
            connection.withdraw(this);
            fail(new MessageTimeoutException("The broker did not take it while its caller waited"));
        }

        private boolean end() {
            boolean first = !ended.getAndSet(true);
            if (inWindow) {
                unsent.remove(this);
            }
            return first;
        }
    }
}
