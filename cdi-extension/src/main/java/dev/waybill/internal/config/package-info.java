/** Reads MicroProfile Config keys, and finds the ones that nobody reads. */
@NullMarked
package dev.waybill.internal.config;

import org.jspecify.annotations.NullMarked;
