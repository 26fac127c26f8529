/** What annotated methods promise, read and checked by plain reflection. */
@NullMarked
package dev.waybill.internal.contract;

import org.jspecify.annotations.NullMarked;
