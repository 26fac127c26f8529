/** The Redis transports: consumer groups on streams, and Pub/Sub, for one server, Sentinel or Cluster. */
@NullMarked
package dev.waybill.redis;

import org.jspecify.annotations.NullMarked;
