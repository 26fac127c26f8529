package dev.waybill.grpc.internal;

import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Tls;
import dev.waybill.spi.ThrottledLog;
import java.lang.System.Logger;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A key or trust store that is loaded again when its file has changed. Loading it for each handshake would be slow. */
final class RotatingStore<T> {
    private static final Logger LOG = System.getLogger(RotatingStore.class.getName());

    private final Section section;
    private final Function<Tls, Optional<T>> loader;
    private final ThrottledLog failures = new ThrottledLog(LOG);
    private List<String> version;
    private volatile T loaded;

    private RotatingStore(Section section, Function<Tls, Optional<T>> loader, List<String> version, T loaded) {
        this.section = section;
        this.loader = loader;
        this.version = version;
        this.loaded = loaded;
    }

    /** Empty if the store is not set, or cannot be read and was reported. */
    static <T> Optional<RotatingStore<T>> of(Section section, Tls tls, Function<Tls, Optional<T>> loader) {
        List<String> version = tls.version();
        return loader.apply(tls).map(first -> new RotatingStore<>(section, loader, version, first));
    }

    /** What was loaded last. */
    T loaded() {
        return loaded;
    }

    /** A file that cannot be read may be half written, so the last store stays in use. */
    synchronized T current() {
        try {
            Tls tls = new Tls(section.reread());
            List<String> now = tls.version();
            if (!now.equals(version)) {
                loaded = loader.apply(tls).orElse(loaded);
                version = now;
            }
        } catch (TransportUnavailableException e) {
            failures.warn(() -> "Going on with the store that was read before: " + e.getMessage());
        }
        return loaded;
    }
}
