/** Waybill as an application uses it: through CDI, with decoding, validation and a request context. */
@NullMarked
package dev.waybill.bench.waybill;

import org.jspecify.annotations.NullMarked;
