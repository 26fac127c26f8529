/** Tests of handlers and clients, with no broker and a clock that the test moves. */
@NullMarked
package dev.waybill.testkit;

import org.jspecify.annotations.NullMarked;
