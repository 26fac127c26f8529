/** Administration of dead letters and retired queues. */
@NullMarked
package dev.waybill.internal.deadletter;

import org.jspecify.annotations.NullMarked;
