/** Waybill's rules for JSON, on top of Jackson. Uses only API that Jackson 2.18 has, since a server's own copy wins. */
@NullMarked
package dev.waybill.internal.json;

import org.jspecify.annotations.NullMarked;
