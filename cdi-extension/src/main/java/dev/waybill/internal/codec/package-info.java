/** Payloads to bytes and back, with validation. */
@NullMarked
package dev.waybill.internal.codec;

import org.jspecify.annotations.NullMarked;
