/** Invoices in the database. */
@NullMarked
package dev.waybill.examples.billing.store;

import org.jspecify.annotations.NullMarked;
