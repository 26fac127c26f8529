/** The NATS transports: durable events on JetStream, and requests and plain events on core NATS. */
@NullMarked
package dev.waybill.nats;

import org.jspecify.annotations.NullMarked;
