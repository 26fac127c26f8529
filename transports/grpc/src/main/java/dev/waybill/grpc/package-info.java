/** gRPC services and clients as CDI beans, under Waybill's lifecycle, configuration and health. */
@NullMarked
package dev.waybill.grpc;

import org.jspecify.annotations.NullMarked;
