/** What travels between services: the payloads, and the client that sends them. */
@NullMarked
package dev.waybill.examples.orders.contract;

import org.jspecify.annotations.NullMarked;
