/** The MicroProfile Health check, loaded only where that API is. */
@NullMarked
package dev.waybill.internal.health;

import org.jspecify.annotations.NullMarked;
