/** Traces and metrics on the container's OpenTelemetry. Adding the jar turns them on; nothing here is API. */
@NullMarked
package dev.waybill.opentelemetry;

import org.jspecify.annotations.NullMarked;
