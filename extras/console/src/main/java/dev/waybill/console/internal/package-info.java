/** The console's resources. Nothing here is API. */
@NullMarked
package dev.waybill.console.internal;

import org.jspecify.annotations.NullMarked;
