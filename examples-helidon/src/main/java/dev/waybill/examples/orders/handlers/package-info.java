/** The methods that messages reach. Start reading here. */
@NullMarked
package dev.waybill.examples.orders.handlers;

import org.jspecify.annotations.NullMarked;
