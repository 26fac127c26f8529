/** A leased queue in PostgreSQL, which also carries the outbox and inbox. */
@NullMarked
package dev.waybill.postgres;

import org.jspecify.annotations.NullMarked;
