package dev.waybill.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.Headers;
import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.connection.MessageIds;
import dev.waybill.internal.connection.OutgoingMessage;
import dev.waybill.internal.content.Body;
import dev.waybill.internal.content.CloudEventWriter;
import dev.waybill.internal.content.ContentEncoding;
import dev.waybill.internal.contract.ClientMethod;
import dev.waybill.internal.contract.DueTimes;
import dev.waybill.internal.contract.HeaderParameter;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.contract.OrderingKeys;
import dev.waybill.internal.threads.PropagatedHeaders;
import dev.waybill.spi.Wire;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Turns calls of one client method into messages. */
@SuppressWarnings("FutureReturnValueIgnored") // The proxy hands each stage to its caller.
final class MethodInvoker {
    private static final byte[] NO_BODY = {};

    private final ClientRoute route;
    private final Operation operation;
    private final @Nullable PatternSender sender;
    private final Clients.Context context;
    private final @Nullable SendTracer tracer;
    private final ResultConverter results;
    private final String contentType;
    private final Map<String, String> ownHeaders;
    private final boolean fixedHeaders;
    private final boolean keyedPayload;

    MethodInvoker(ClientRoute route, @Nullable PatternSender sender, Clients.Context context) {
        this.route = route;
        this.sender = sender;
        this.context = context;
        operation = route.method().operation();
        tracer = sender == null
                ? null
                : context.tracers().apply(operation, sender.connection().plan()).orElse(null);
        results = new ResultConverter(route, sender == null ? 0 : sender.plan().maxBuffered(), context.completions());
        contentType = ContentTypes.mediaType(operation.contract().content());
        ownHeaders = Map.of(
                Wire.PATTERN,
                operation.pattern(),
                Wire.VERSION,
                Integer.toString(operation.contract().version()));
        keyedPayload = !operation.request()
                && route.payload() != null
                && route.payload().mayHaveKey();
        fixedHeaders = !operation.request()
                && operation.headers().isEmpty()
                && route.method().headersIndex() < 0
                && !context.propagatesHeaders()
                && context.filters().isEmpty();
    }

    @Nullable
    Object invoke(@Nullable Object[] arguments) {
        if (sender == null) {
            throw new MessagingException("'" + operation.pattern() + "' has no transport; set waybill.transport.url");
        }
        if (operation.request() && !sender.connection().plan().capabilities().requestResponse()) {
            throw new TransportUnsupportedException("The " + sender.connection().plan()
                    + " has no requests; set waybill.client." + operation.pattern() + ".transport to one that has");
        }
        boolean staged = operation.result().staged();
        try {
            Codec codec = route.payload();
            byte[] payload =
                    codec == null ? null : codec.encode(arguments[route.method().payloadIndex()]);
            EventIds retried = operation.request() ? null : EventIds.current();
            return retried == null
                    ? make(sender, MessageIds.next(), payload, arguments)
                    : retried.send(route.method(), payload, arguments, id -> make(sender, id, payload, arguments));
        } catch (RuntimeException e) {
            if (!staged) {
                throw e;
            }
            if (!operation.request()) {
                sender.failTransaction(e);
            }
            return CompletableFuture.failedFuture(e);
        }
    }

    private @Nullable Object make(
            PatternSender to, String id, byte @Nullable [] payload, @Nullable Object[] arguments) {
        OutgoingMessage.Content content = contentOf(
                id, payload, arguments, operation.request() ? null : to.plan().cloudEvents());
        return tracer == null ? call(to, content) : TracedCall.make(tracer, content, traced -> call(to, traced));
    }

    private OutgoingMessage.Content contentOf(
            String id,
            byte @Nullable [] payload,
            @Nullable Object[] arguments,
            @Nullable CloudEventWriter cloudEvents) {
        Map<String, String> own = withKeyAndDelay(arguments);
        Map<String, String> headers =
                fixedHeaders ? own : headers(arguments, cloudEvents).seal(own);
        if (cloudEvents == null) {
            return new OutgoingMessage.Content(
                    id, operation.destination(), contentType, headers, requireNonNullElse(payload, NO_BODY));
        }
        Map<String, String> rest = new HashMap<>(headers);
        Body body = cloudEvents.write(operation.contract(), id, context.time().now(), rest, payload);
        return new OutgoingMessage.Content(id, operation.destination(), body.mediaType(), rest, body.bytes());
    }

    private @Nullable Object call(PatternSender to, OutgoingMessage.Content content) {
        PendingCall call = sendUnlessDeferred(to, content);
        if (operation.result().staged()) {
            return call == null ? CompletableFuture.completedFuture(null) : results.stageOf(call);
        }
        return call == null ? null : results.await(call);
    }

    private @Nullable PendingCall sendUnlessDeferred(PatternSender to, OutgoingMessage.Content content) {
        boolean deferred = !operation.request()
                && to.defer(content, event -> {
                    PendingCall call = send(to, event);
                    return () -> results.await(call);
                });
        return deferred ? null : send(to, content);
    }

    private PendingCall send(PatternSender to, OutgoingMessage.Content content) {
        try {
            return to.send(content, operation.request());
        } catch (InterruptedException e) {
            throw results.interrupted(e);
        }
    }

    private Map<String, String> withKeyAndDelay(@Nullable Object[] arguments) {
        ClientMethod method = route.method();
        if (!keyedPayload && method.keyIndex() < 0 && method.delayIndex() < 0) {
            return ownHeaders;
        }
        Map<String, String> headers = new HashMap<>(ownHeaders);
        if (method.keyIndex() >= 0) {
            headers.put(Wire.KEY, OrderingKeys.toSend(arguments[method.keyIndex()], operation.pattern()));
        } else if (keyedPayload) {
            Codec codec = requireNonNull(route.payload());
            Object payload = requireNonNull(arguments[method.payloadIndex()]);
            if (codec.hasKey(payload)) {
                headers.put(Wire.KEY, OrderingKeys.toSend(codec.keyOf(payload), operation.pattern()));
            }
        }
        String due = method.delayIndex() < 0
                ? null
                : DueTimes.write(arguments[method.delayIndex()], context.time().now(), operation.pattern());
        if (due != null) {
            headers.put(Wire.NOT_BEFORE, due);
        }
        return headers;
    }

    private OutboundHeaders headers(@Nullable Object[] arguments, @Nullable CloudEventWriter cloudEvents) {
        OutboundHeaders outbound = new OutboundHeaders(operation.contract());
        PropagatedHeaders.current().forEach(outbound::setChecked);
        int headersIndex = route.method().headersIndex();
        if (headersIndex >= 0 && arguments[headersIndex] instanceof Headers given) {
            given.asMap().forEach(outbound::setHeader);
        }
        for (HeaderParameter header : operation.headers()) {
            String value = header.write(arguments[header.index()]);
            if (value != null) {
                outbound.setChecked(header.name(), value);
            }
        }
        context.filters().forEach(filter -> filter.filter(outbound));
        String encoding = outbound.header(Wire.CONTENT_ENCODING);
        Codec codec = route.payload();
        boolean text = (codec != null && codec.isText())
                || (cloudEvents != null && cloudEvents.mode() == CloudEventWriter.Mode.STRUCTURED);
        if (text && encoding != null && !ContentEncoding.changesNothing(encoding)) {
            throw new InvalidMessageException(
                    "The header content-encoding would make handlers misread this body, which is"
                            + " plain UTF-8; leave it out, or send the encoded bytes as binary content");
        }
        return outbound;
    }
}
