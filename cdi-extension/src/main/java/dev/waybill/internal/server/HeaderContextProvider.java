package dev.waybill.internal.server;

import dev.waybill.internal.threads.PropagatedHeaders;
import jakarta.enterprise.concurrent.spi.ThreadContextProvider;
import jakarta.enterprise.concurrent.spi.ThreadContextRestorer;
import jakarta.enterprise.concurrent.spi.ThreadContextSnapshot;
import java.io.Serializable;
import java.util.Map;

/** Carries propagated headers into the tasks of the server's managed executors. */
public final class HeaderContextProvider implements ThreadContextProvider {
    @Override
    public ThreadContextSnapshot currentContext(Map<String, String> properties) {
        return new Snapshot(PropagatedHeaders.current());
    }

    @Override
    public ThreadContextSnapshot clearedContext(Map<String, String> properties) {
        return new Snapshot(Map.of());
    }

    @Override
    public String getThreadContextType() {
        return "WaybillHeaders";
    }

    /** Serializable, as a contextual proxy of a serializable object must be. */
    private record Snapshot(Map<String, String> headers) implements ThreadContextSnapshot, Serializable {
        @Override
        public ThreadContextRestorer begin() {
            return PropagatedHeaders.use(headers)::close;
        }
    }
}
