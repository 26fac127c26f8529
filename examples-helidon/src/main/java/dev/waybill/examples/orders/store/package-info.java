/** Orders and stock, kept in memory so that the example needs no database. */
@NullMarked
package dev.waybill.examples.orders.store;

import org.jspecify.annotations.NullMarked;
