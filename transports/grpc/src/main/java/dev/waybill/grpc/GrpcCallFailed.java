package dev.waybill.grpc;

/**
 * The CDI event for a call that failed with anything but a status of its service's own. Its caller got {@code INTERNAL}.
 *
 * @param method the full name
 * @param cause what was thrown, or passed to {@code onError}
 */
public record GrpcCallFailed(String method, Throwable cause) {}
