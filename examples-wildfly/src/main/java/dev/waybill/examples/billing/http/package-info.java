/** The JAX-RS API. */
@NullMarked
package dev.waybill.examples.billing.http;

import org.jspecify.annotations.NullMarked;
