/** Joins contracts and configuration into one immutable plan. */
@NullMarked
package dev.waybill.internal.plan;

import org.jspecify.annotations.NullMarked;
