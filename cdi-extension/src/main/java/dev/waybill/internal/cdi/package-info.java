/** Discovers handlers and clients, and gives dispatch its beans, scopes and observers. */
@NullMarked
package dev.waybill.internal.cdi;

import org.jspecify.annotations.NullMarked;
