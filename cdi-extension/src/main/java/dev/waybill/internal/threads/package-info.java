/** Threads, and the few ways in which work is handed between them. */
@NullMarked
package dev.waybill.internal.threads;

import org.jspecify.annotations.NullMarked;
