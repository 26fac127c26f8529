/** One delivery to one outcome, through ports for scopes, beans and observers. */
@NullMarked
package dev.waybill.internal.dispatch;

import org.jspecify.annotations.NullMarked;
