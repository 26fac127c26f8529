package dev.waybill.grpc;

import dev.waybill.WithHeaders;
import io.grpc.Metadata;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.Optional;

/** The call being served. Inject it in a service or a server interceptor; it is request-scoped. */
public interface GrpcCall extends WithHeaders {
    /** The full name, as in {@code shop.Prices/Quote}. */
    String method();

    /** The caller's address. */
    SocketAddress peer();

    /** What remains until the caller's deadline, never negative. Empty if it set none. */
    Optional<Duration> timeLeft();

    /** Whether the caller has gone, the deadline has passed, or the grace period is over. */
    boolean isCancelled();

    /** What is added here is sent with the call's status. */
    Metadata trailers();
}
