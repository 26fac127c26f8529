/** The deployment report, and stack traces for the log that carry no payload. */
@NullMarked
package dev.waybill.internal.report;

import org.jspecify.annotations.NullMarked;
