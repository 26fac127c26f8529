/** The in-process transport: a broker's behaviour, with no durability. */
@NullMarked
package dev.waybill.internal.memory;

import org.jspecify.annotations.NullMarked;
