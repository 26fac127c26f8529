/** The gRPC API. */
@NullMarked
package dev.waybill.examples.orders.grpc;

import org.jspecify.annotations.NullMarked;
