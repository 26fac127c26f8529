package dev.waybill.internal.dispatch;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.InvalidMessageException;
import dev.waybill.Reasons;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.content.Body;
import dev.waybill.internal.content.ContentEncoding;
import dev.waybill.internal.content.JsonExpansion;
import dev.waybill.internal.content.ReceivedHeaders;
import dev.waybill.internal.content.StructuredCloudEvent;
import dev.waybill.internal.contract.Contract;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Text;
import dev.waybill.spi.Wire;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Selects a message's contract among those of one queue, and finds the bytes that the contract is to read. */
final class Router {
    private final Map<String, List<Route>> byPattern;
    private final String ownPattern;
    private final QueuePlan plan;
    private final QueuePlan.Policy policy;

    Router(QueuePlan plan, List<Route> routes) {
        this.plan = plan;
        byPattern = routes.stream()
                .collect(
                        Collectors.groupingBy(route -> route.method().contract().pattern()));
        ownPattern = plan.spec().patterns().size() == 1 ? plan.spec().pattern() : "";
        policy = plan.policy();
    }

    /** Gives the message a route or a rejection, once, unless it is a probe. */
    void route(ReceivedMessage message) {
        if (message.queue != null) {
            return;
        }
        message.queue = plan;
        Delivery delivery = message.delivery();
        String named = present(delivery.header(Wire.PATTERN));
        if (named == null && plan.spec().topic()) {
            named = cloudEventType(message);
        }
        message.pattern = named == null ? ownPattern : named;
        List<Route> routes = byPattern.get(message.pattern);
        if (routes == null) {
            message.pattern = policy.foreign().patternOf(message.pattern);
            routes = byPattern.get(message.pattern);
        }
        boolean unwanted =
                routes == null && plan.spec().topic() && policy.ignored().contains(message.pattern);
        if (routes == null && plan.spec().topic()) {
            routes = byPattern.get(ownPattern);
            unwanted |= routes == null && (policy.ignored().contains("*") || plan.isBroadcast());
        }
        int size = delivery.body().length;
        if (!plan.spec().request() && delivery.header(Wire.PROBE) != null) {
            message.probe = true;
        } else if (unwanted) {
            message.ignored = true;
        } else if (message.badDueTime != null) {
            message.rejection = Rejection.invalid(Reasons.INVALID_PAYLOAD, message.badDueTime);
        } else if (size > policy.maxMessageSize()) {
            message.rejection = Rejection.invalid(
                    Reasons.TOO_LARGE,
                    "The body has " + size + " bytes, and max-message-size is " + policy.maxMessageSize());
        } else if (delivery.headerCount() > ReceivedHeaders.MAX_COUNT
                || delivery.headerBytes() > ReceivedHeaders.MAX_BYTES) {
            message.rejection = Rejection.invalid(
                    Reasons.TOO_LARGE,
                    "It has " + delivery.headerCount() + " headers of " + delivery.headerBytes()
                            + " bytes, and the limits are " + ReceivedHeaders.MAX_COUNT + " and "
                            + ReceivedHeaders.MAX_BYTES);
        } else if (routes == null) {
            message.rejection = new Rejection(Reasons.UNHANDLED, Text.line(unhandled(message.pattern)), null);
        } else {
            try {
                select(message, routes);
            } catch (ContentEncoding.TooLarge e) {
                message.rejection =
                        Rejection.invalid(Reasons.TOO_LARGE, e.getMessage() + " that max-message-size sets");
            } catch (JsonExpansion.TooMany e) {
                message.rejection = Rejection.invalid(
                        Reasons.TOO_LARGE,
                        e.getMessage() + "; split it, or raise max-message-size, which allows one for each 10 bytes");
            } catch (InvalidMessageException e) {
                message.rejection = Rejection.invalid(Reasons.INVALID_PAYLOAD, e);
            }
        }
    }

    /** Null if it is no CloudEvent. One that is malformed is found so again, once it has a route. */
    private @Nullable String cloudEventType(ReceivedMessage message) {
        Delivery delivery = message.delivery();
        try {
            Body body = Body.of(delivery.body(), delivery);
            if (StructuredCloudEvent.isMarked(body) && body.bytes().length <= policy.maxMessageSize()) {
                StructuredCloudEvent event =
                        StructuredCloudEvent.read(ContentEncoding.decode(body, delivery, policy.maxMessageSize()));
                return event == null ? null : present(event.attributes().header("ce-type"));
            }
            return present(message.header("ce-type"));
        } catch (InvalidMessageException e) {
            return null;
        }
    }

    private String unhandled(String name) {
        String problem = "This queue has no handler for '" + name + "'";
        if (plan.spec().topic()) {
            return problem + "; add one, or list it in waybill.queue." + ownPattern + ".ignore";
        }
        return plan.spec().address() == null
                ? problem
                : problem + "; if a handler should take it, list it in waybill.queue."
                        + (ownPattern.isEmpty() ? "<pattern>" : ownPattern) + ".routing-keys";
    }

    private void select(ReceivedMessage message, List<Route> routes) {
        Delivery delivery = message.delivery();
        String versionText = present(delivery.header(Wire.VERSION));
        long version = versionText == null
                ? policy.defaultVersion()
                : Wire.number(versionText).orElse(0);
        Body body = Body.of(delivery.body(), delivery);
        boolean enveloped = StructuredCloudEvent.isMarked(body);
        if (enveloped) {
            body = openEnvelope(message, body, find(routes, version, ContentTypes.JSON));
        }
        String content = body.mediaType() == null ? null : ContentTypes.token(body.mediaType());
        Route route = match(routes, version, content);
        if (route == null && plan.spec().topic() && !byPattern.containsKey(message.pattern)) {
            // The topic's own handler takes other patterns, whose versions it cannot know.
            route = requireNonNullElse(
                    match(routes, routes.get(0).method().contract().version(), content), routes.get(0));
        }
        if (route == null) {
            message.tooNew = versionText != null
                    && routes.stream().allMatch(each -> each.method().contract().version() < version);
            message.rejection = Rejection.invalid(
                    Reasons.UNSUPPORTED_CONTRACT,
                    Text.line("No handler for version " + requireNonNullElse(versionText, version) + " as "
                            + requireNonNullElse(content, ContentTypes.JSON) + "; there are "
                            + routes.stream()
                                    .map(each -> each.method().contract())
                                    .toList()));
            return;
        }
        Codec codec = route.payload();
        if (codec != null && !enveloped && codec.isText()) {
            if (StructuredCloudEvent.isBatch(body) && !codec.elementsKeepEnvelope()) {
                throw new InvalidMessageException(
                        "It is a batch of CloudEvents; send each alone, or take a list of their envelopes");
            }
            body = ContentEncoding.decode(body, delivery, policy.maxMessageSize());
        }
        if (codec != null && codec.isJson()) {
            JsonExpansion.check(body.bytes(), policy.maxMessageSize());
        }
        message.body = body;
        message.version = (int) version;
        message.route = route;
    }

    private Body openEnvelope(ReceivedMessage message, Body marked, @Nullable Route json) {
        Body envelope = ContentEncoding.decode(marked, message.delivery(), policy.maxMessageSize());
        StructuredCloudEvent event = StructuredCloudEvent.read(envelope);
        if (event == null) {
            return envelope;
        }
        message.attributes = event.attributes();
        Codec codec = json == null ? null : json.payload();
        return codec != null && !policy.foreign().cloudEventData() && codec.keepsEnvelope() ? envelope : event.data();
    }

    private static @Nullable Route match(List<Route> routes, long version, @Nullable String content) {
        Route exact = find(routes, version, requireNonNullElse(content, ContentTypes.JSON));
        if (exact != null) {
            return exact;
        }
        List<Route> ofVersion = routes.stream()
                .filter(route -> route.method().contract().version() == version)
                .toList();
        if (ofVersion.size() != 1) {
            return null;
        }
        // Many clients label every string as text and every byte array as binary, even if it holds JSON.
        boolean vague = ContentTypes.TEXT.equals(content) || ContentTypes.BINARY.equals(content);
        Route only = ofVersion.get(0);
        return content == null || (vague && only.method().contract().content().equals(ContentTypes.JSON)) ? only : null;
    }

    private static @Nullable Route find(List<Route> routes, long version, String content) {
        for (Route route : routes) {
            Contract contract = route.method().contract();
            if (contract.version() == version && contract.content().equals(content)) {
                return route;
            }
        }
        return null;
    }

    private static @Nullable String present(@Nullable String value) {
        String stripped = value == null ? "" : value.strip();
        return stripped.isEmpty() ? null : stripped;
    }
}
