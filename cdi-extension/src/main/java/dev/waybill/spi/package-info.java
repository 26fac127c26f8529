/** The seam between Waybill and a broker. It moves bytes in batches; policy, pacing and reconnection stay in the core. */
@NullMarked
package dev.waybill.spi;

import org.jspecify.annotations.NullMarked;
