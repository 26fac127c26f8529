/** Fits Waybill into application servers. Each class loads only where its server's API is present. */
@NullMarked
package dev.waybill.internal.server;

import org.jspecify.annotations.NullMarked;
