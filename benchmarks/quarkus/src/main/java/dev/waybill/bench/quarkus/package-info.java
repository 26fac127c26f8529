/** Quarkus messaging as it comes. */
@NullMarked
package dev.waybill.bench.quarkus;

import org.jspecify.annotations.NullMarked;
