package dev.waybill.tck.memory;

import dev.waybill.internal.memory.MemoryTransportFactory;
import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportFactory;
import dev.waybill.spi.TransportSettings;
import java.util.List;
import java.util.function.Supplier;

/** The least that a transport can be: every replica hears each event once, and nothing else works. */
public final class LossyTransportFactory implements TransportFactory {
    /** Goes before the URL of a memory broker. */
    static final String PREFIX = "lossy:";

    @Override
    public String type() {
        return "lossy";
    }

    @Override
    public List<String> urlPrefixes() {
        return List.of(PREFIX);
    }

    @Override
    public Capabilities capabilities() {
        return new Capabilities(false, false, false);
    }

    @Override
    public Supplier<Transport> configure(TransportSettings settings) {
        String url = settings.url().substring(PREFIX.length());
        Supplier<Transport> memory = new MemoryTransportFactory(MemoryFixture.TIME)
                .configure(Overrides.of(TransportSettings.class, settings, "url", url));
        return () -> new LossyTransport(memory.get());
    }
}
