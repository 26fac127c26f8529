/** Words for people: the deployment report, and log lines that carry no payload. */
@NullMarked
package dev.waybill.internal.report;

import org.jspecify.annotations.NullMarked;
