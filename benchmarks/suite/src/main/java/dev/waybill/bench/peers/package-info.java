/** The peers, and the bare clients that stand for the limit. */
@NullMarked
package dev.waybill.bench.peers;

import org.jspecify.annotations.NullMarked;
