/** One API key check, applied to HTTP requests and to messages. */
@NullMarked
package dev.waybill.examples.orders.security;

import org.jspecify.annotations.NullMarked;
