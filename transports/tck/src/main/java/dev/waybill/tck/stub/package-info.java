/** Stand-ins for the core, for tests that drive a transport directly. */
@NullMarked
package dev.waybill.tck.stub;

import org.jspecify.annotations.NullMarked;
