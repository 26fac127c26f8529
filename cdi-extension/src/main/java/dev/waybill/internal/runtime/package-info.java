/** Puts the parts together, starts and stops them in order, and says whether they work. */
@NullMarked
package dev.waybill.internal.runtime;

import org.jspecify.annotations.NullMarked;
