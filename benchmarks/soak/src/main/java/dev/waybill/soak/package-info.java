/**
 * The soak behind {@code scripts/soak}. A {@code Run} starts a {@code Broker} and each {@code Member}, strikes
 * them with each {@code Fault} of its plan, and has the {@code Audit} hold the {@code Ledger} against the dead letters.
 */
@NullMarked
package dev.waybill.soak;

import org.jspecify.annotations.NullMarked;
