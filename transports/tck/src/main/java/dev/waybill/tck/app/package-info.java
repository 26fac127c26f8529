/** Real CDI applications, several to a JVM, and what they report and log. */
@NullMarked
package dev.waybill.tck.app;

import org.jspecify.annotations.NullMarked;
