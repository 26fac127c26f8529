package dev.waybill.grpc.internal;

import io.grpc.Status;

/** Which of a service's statuses reach its caller. */
public final class Statuses {
    private Statuses() {}

    /** What the caller gets when a service ends with this. */
    public static Status asSent(Status status) {
        return isOwn(status) ? status : Status.INTERNAL;
    }

    /** gRPC turns any other exception into a bare UNKNOWN with that cause. */
    static boolean isOwn(Status status) {
        boolean stray =
                status.getCode() == Status.Code.UNKNOWN && status.getDescription() == null && status.getCause() != null;
        return !stray && !OutboundCalls.isDownstream(status);
    }
}
