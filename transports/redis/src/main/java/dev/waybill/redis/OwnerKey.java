package dev.waybill.redis;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.QueueSpec;
import java.time.Duration;
import java.util.UUID;

/** The lock on an ordered queue, as one consumer holds it. */
record OwnerKey(QueueKeys keys, String owner, String consumer, Duration lease) {
    /** The dash after the colon marks an owner's consumer, and is taken as a part of the UUID by replicas that do not know it. */
    static OwnerKey of(QueueSpec queue, String owner) {
        return new OwnerKey(
                QueueKeys.of(queue),
                owner,
                "waybill:-" + UUID.randomUUID() + ":" + queue.lease().toMillis(),
                queue.lease());
    }

    /** The actions are those of {@code own.lua}. */
    Command command(String action) {
        return keys.ownersScript(Script.OWN).add(action, owner, consumer, lease.toMillis());
    }

    String value() {
        return owner + " " + consumer;
    }

    TransportUnavailableException loss() {
        return new TransportUnavailableException(
                "This replica's hold on the Redis stream '" + keys.stream() + "' has run out");
    }
}
