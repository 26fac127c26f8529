/** Client proxies: encoding, the window of messages in flight, and matching replies to requests. */
@NullMarked
package dev.waybill.internal.client;

import org.jspecify.annotations.NullMarked;
