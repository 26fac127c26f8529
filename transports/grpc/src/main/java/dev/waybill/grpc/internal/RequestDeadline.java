package dev.waybill.grpc.internal;

import dev.waybill.DeliveryChain;
import dev.waybill.DeliveryMiddleware;
import jakarta.annotation.Priority;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Lets gRPC calls that a request handler makes know when its caller stops waiting. */
@Priority(Integer.MIN_VALUE)
public class RequestDeadline implements DeliveryMiddleware {
    private static final ThreadLocal<Instant> DEADLINE = new ThreadLocal<>();

    static Optional<Duration> timeLeft() {
        return Optional.ofNullable(DEADLINE.get()).map(deadline -> Duration.between(Instant.now(), deadline));
    }

    @Override
    public void around(DeliveryChain chain) throws Exception {
        Optional<Instant> deadline = chain.message().deadline();
        if (deadline.isEmpty()) {
            chain.proceed();
            return;
        }
        DEADLINE.set(deadline.get());
        try {
            chain.proceed();
        } finally {
            DEADLINE.remove();
        }
    }
}
