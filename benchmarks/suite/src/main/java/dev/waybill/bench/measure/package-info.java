/** What runs inside each contender's JVM: the payload, the counting and the clocks. */
@NullMarked
package dev.waybill.bench.measure;

import org.jspecify.annotations.NullMarked;
