/** Discovery, and the CDI side of dispatch's ports. */
@NullMarked
package dev.waybill.internal.cdi;

import org.jspecify.annotations.NullMarked;
