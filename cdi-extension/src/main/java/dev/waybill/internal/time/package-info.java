/** Time, injected so that tests can move it. */
@NullMarked
package dev.waybill.internal.time;

import org.jspecify.annotations.NullMarked;
