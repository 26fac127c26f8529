/** The operator's view of queues, and the channel between the replicas of a group. */
@NullMarked
package dev.waybill.internal.control;

import org.jspecify.annotations.NullMarked;
