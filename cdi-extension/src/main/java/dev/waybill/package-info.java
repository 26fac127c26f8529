/** What applications use: handler and client annotations, messages, CDI events and failures. */
@NullMarked
package dev.waybill;

import org.jspecify.annotations.NullMarked;
