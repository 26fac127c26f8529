/** Keeps each transport connected, and batches what is sent through it. */
@NullMarked
package dev.waybill.internal.connection;

import org.jspecify.annotations.NullMarked;
