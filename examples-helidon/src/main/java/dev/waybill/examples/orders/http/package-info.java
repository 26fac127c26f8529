/** The JAX-RS API. */
@NullMarked
package dev.waybill.examples.orders.http;

import org.jspecify.annotations.NullMarked;
