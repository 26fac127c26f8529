package dev.waybill.internal.dispatch;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.Reasons;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.contract.Contract;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.report.Text;
import dev.waybill.spi.Wire;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Selects a message's contract among those of one queue. */
final class Router {
    // Well above what a client may send, which leaves room for what brokers and tracing add.
    private static final int MAX_HEADERS = 256;
    private static final int MAX_HEADER_BYTES = 64 * 1024;

    private final Map<String, List<Route>> byPattern;
    private final String ownPattern;
    private final QueuePlan.Policy policy;

    Router(QueuePlan plan, List<Route> routes) {
        byPattern = routes.stream()
                .collect(
                        Collectors.groupingBy(route -> route.method().contract().pattern()));
        ownPattern = plan.spec().patterns().size() == 1 ? plan.spec().pattern() : "";
        policy = plan.policy();
    }

    /** Gives the message a route or a rejection, once. */
    void route(Received message) {
        if (message.routed) {
            return;
        }
        message.routed = true;
        String named = present(message.header(Wire.PATTERN));
        message.pattern = named == null ? ownPattern : named;
        int size = message.delivery().body().length;
        List<Route> routes = byPattern.get(message.pattern);
        if (size > policy.maxMessageSize()) {
            message.rejection = Rejection.invalid(
                    Reasons.TOO_LARGE,
                    "The body has " + size + " bytes, and max-message-size is " + policy.maxMessageSize());
        } else if (message.delivery().headerCount() > MAX_HEADERS
                || message.delivery().headerBytes() > MAX_HEADER_BYTES) {
            message.rejection = Rejection.invalid(
                    Reasons.TOO_LARGE,
                    "It has " + message.delivery().headerCount() + " headers of "
                            + message.delivery().headerBytes() + " bytes, and the limits are " + MAX_HEADERS + " and "
                            + MAX_HEADER_BYTES);
        } else if (routes == null) {
            message.rejection = new Rejection(
                    Reasons.UNHANDLED, Text.line("This queue has no handler for '" + message.pattern + "'"), null);
        } else {
            select(message, routes);
        }
    }

    private void select(Received message, List<Route> routes) {
        String versionText = present(message.header(Wire.VERSION));
        long version = versionText == null
                ? policy.defaultVersion()
                : Wire.number(versionText).orElse(0);
        message.contentType = present(message.header(Wire.CONTENT_TYPE));
        String content = message.contentType == null ? null : ContentTypes.token(message.contentType);
        Route only = null;
        int ofVersion = 0;
        for (Route route : routes) {
            Contract contract = route.method().contract();
            if (contract.version() == version) {
                only = route;
                ofVersion++;
                if (contract.content().equals(content == null ? ContentTypes.JSON : content)) {
                    message.route = route;
                }
            }
        }
        if (content == null && ofVersion == 1) {
            message.route = only;
        }
        if (message.route != null) {
            message.version = (int) version;
            return;
        }
        message.rejection = Rejection.invalid(
                Reasons.UNSUPPORTED_CONTRACT,
                Text.line("No handler for version " + requireNonNullElse(versionText, version) + " as "
                        + requireNonNullElse(content, ContentTypes.JSON) + "; there are "
                        + routes.stream()
                                .map(route -> route.method().contract())
                                .toList()));
    }

    private static @Nullable String present(@Nullable String value) {
        return value == null || value.isBlank() ? null : value.strip();
    }
}
