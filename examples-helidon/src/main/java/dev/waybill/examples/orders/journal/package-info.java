/** A record of what happened to each message, fed by middleware and CDI events. */
@NullMarked
package dev.waybill.examples.orders.journal;

import org.jspecify.annotations.NullMarked;
