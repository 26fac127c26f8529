/** Private brokers on the loopback address, and the means to disturb them. */
@NullMarked
package dev.waybill.tck.broker;

import org.jspecify.annotations.NullMarked;
