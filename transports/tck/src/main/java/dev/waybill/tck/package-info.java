/** The suite that every transport passes. Start at {@link dev.waybill.tck.TransportContract}. */
@NullMarked
package dev.waybill.tck;

import org.jspecify.annotations.NullMarked;
