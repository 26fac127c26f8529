/** Takes one delivery to its outcome: routing, middleware, guards, decoding, the handler and the reply. */
@NullMarked
package dev.waybill.internal.dispatch;

import org.jspecify.annotations.NullMarked;
