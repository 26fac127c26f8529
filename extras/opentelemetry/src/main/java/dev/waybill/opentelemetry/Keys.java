package dev.waybill.opentelemetry;

import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.plan.TransportPlan;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import org.jspecify.annotations.Nullable;

/** Attribute names. Every value comes from the application's code or configuration, and none from the wire. */
final class Keys {
    static final AttributeKey<String> ERROR_TYPE = AttributeKey.stringKey("error.type");
    static final AttributeKey<String> OUTCOME = AttributeKey.stringKey("waybill.outcome");
    static final AttributeKey<String> REASON = AttributeKey.stringKey("waybill.reason");
    static final AttributeKey<String> DESTINATION = AttributeKey.stringKey("messaging.destination.name");
    static final AttributeKey<String> PATTERN = AttributeKey.stringKey("waybill.pattern");
    static final AttributeKey<Boolean> BROADCAST = AttributeKey.booleanKey("waybill.broadcast");
    static final AttributeKey<Long> BATCH_SIZE = AttributeKey.longKey("messaging.batch.message_count");

    private Keys() {}

    static AttributesBuilder of(TransportPlan transport) {
        String system = switch (transport.type()) {
            case "nats-core", "nats-jetstream" -> "nats";
            case "redis-streams", "redis-pubsub" -> "redis";
            case "postgres" -> "postgresql";
            default -> transport.type();
        };
        return Attributes.builder().put("messaging.system", system).put("waybill.transport", transport.name());
    }

    static AttributesBuilder of(QueuePlan queue, String destination) {
        return of(queue.activeTransport())
                .put(DESTINATION, destination)
                .put("messaging.consumer.group.name", queue.spec().group());
    }

    static Attributes operation(AttributesBuilder where, String name, String type) {
        return where.put("messaging.operation.name", name)
                .put("messaging.operation.type", type)
                .build();
    }

    static Attributes withError(Attributes attributes, @Nullable String errorType) {
        return errorType == null
                ? attributes
                : attributes.toBuilder().put(ERROR_TYPE, errorType).build();
    }

    /** A queue that several patterns share goes by its address. */
    static String destination(QueuePlan queue) {
        return queue.spec().patterns().size() == 1 ? queue.spec().pattern() : queue.name();
    }
}
