/** Reads queues: loops and drains, workers, pacing and leases. */
@NullMarked
package dev.waybill.internal.consume;

import org.jspecify.annotations.NullMarked;
