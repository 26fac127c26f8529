/** What may wrap a payload on the wire: a content encoding, and the envelope or headers of a CloudEvent. */
@NullMarked
package dev.waybill.internal.content;

import org.jspecify.annotations.NullMarked;
