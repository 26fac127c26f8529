package dev.waybill.internal.client;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.Headers;
import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.content.Body;
import dev.waybill.internal.content.CloudEventWriter;
import dev.waybill.internal.content.ContentEncoding;
import dev.waybill.internal.contract.HeaderParameter;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.link.Envelope;
import dev.waybill.internal.link.MessageIds;
import dev.waybill.internal.threads.PropagatedHeaders;
import dev.waybill.spi.Wire;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Turns calls of one client method into messages. */
@SuppressWarnings("FutureReturnValueIgnored") // The proxy hands each stage to its caller.
final class Invocations {
    private static final byte[] NO_BODY = {};

    private final ClientRoute route;
    private final Operation operation;
    private final @Nullable Sender sender;
    private final Clients.Context context;
    private final @Nullable SendWatch watch;
    private final Results results;
    private final String contentType;
    private final Map<String, String> ownHeaders;
    private final boolean fixedHeaders;

    Invocations(ClientRoute route, @Nullable Sender sender, Clients.Context context) {
        this.route = route;
        this.sender = sender;
        this.context = context;
        operation = route.method().operation();
        watch = sender == null
                ? null
                : context.watches().apply(operation, sender.link().plan()).orElse(null);
        results = new Results(route, sender == null ? 0 : sender.plan().maxBuffered(), context.completions());
        contentType = ContentTypes.mediaType(operation.contract().content());
        ownHeaders = Map.of(
                Wire.PATTERN,
                operation.pattern(),
                Wire.VERSION,
                Integer.toString(operation.contract().version()));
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
        if (operation.request() && !sender.link().plan().capabilities().requestResponse()) {
            throw new TransportUnsupportedException("The " + sender.link().plan()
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

    private @Nullable Object make(Sender to, String id, byte @Nullable [] payload, @Nullable Object[] arguments) {
        Envelope.Content content = contentOf(id, payload, arguments, to.plan().cloudEvents());
        return watch == null ? call(to, content) : WatchedCall.make(watch, content, traced -> call(to, traced));
    }

    private Envelope.Content contentOf(
            String id,
            byte @Nullable [] payload,
            @Nullable Object[] arguments,
            @Nullable CloudEventWriter cloudEvents) {
        Map<String, String> headers = fixedHeaders ? ownHeaders : headers(arguments, cloudEvents);
        if (cloudEvents == null) {
            return new Envelope.Content(
                    id, operation.pattern(), contentType, headers, requireNonNullElse(payload, NO_BODY));
        }
        Map<String, String> rest = new HashMap<>(headers);
        Body body = cloudEvents.write(operation.contract(), id, context.time().now(), rest, payload);
        return new Envelope.Content(id, operation.pattern(), body.mediaType(), rest, body.bytes());
    }

    private @Nullable Object call(Sender to, Envelope.Content content) {
        Call call = sendUnlessDeferred(to, content);
        if (operation.result().staged()) {
            return call == null ? CompletableFuture.completedFuture(null) : results.stageOf(call);
        }
        return call == null ? null : results.await(call);
    }

    private @Nullable Call sendUnlessDeferred(Sender to, Envelope.Content content) {
        boolean deferred = !operation.request()
                && to.defer(content, event -> {
                    Call call = send(to, event);
                    return () -> results.await(call);
                });
        return deferred ? null : send(to, content);
    }

    private Call send(Sender to, Envelope.Content content) {
        try {
            return to.send(content, operation.request());
        } catch (InterruptedException e) {
            throw results.interrupted(e);
        }
    }

    private Map<String, String> headers(@Nullable Object[] arguments, @Nullable CloudEventWriter cloudEvents) {
        Draft draft = new Draft(operation.contract());
        PropagatedHeaders.current().forEach(draft::setChecked);
        int headersIndex = route.method().headersIndex();
        if (headersIndex >= 0 && arguments[headersIndex] instanceof Headers given) {
            given.asMap().forEach(draft::setHeader);
        }
        for (HeaderParameter header : operation.headers()) {
            String value = header.write(arguments[header.index()]);
            if (value != null) {
                draft.setChecked(header.name(), value);
            }
        }
        context.filters().forEach(filter -> filter.filter(draft));
        String encoding = draft.header(Wire.CONTENT_ENCODING);
        Codec codec = route.payload();
        boolean text = (codec != null && codec.isText())
                || (cloudEvents != null && cloudEvents.mode() == CloudEventWriter.Mode.STRUCTURED);
        if (text && encoding != null && !ContentEncoding.changesNothing(encoding)) {
            throw new InvalidMessageException(
                    "The header content-encoding would make handlers misread this body, which is"
                            + " plain UTF-8; leave it out, or send the encoded bytes as binary content");
        }
        return draft.seal(ownHeaders);
    }
}
