/** Reads queues: loops and drains, readers for events and for requests, workers and leases. */
@NullMarked
package dev.waybill.internal.consume;

import org.jspecify.annotations.NullMarked;
