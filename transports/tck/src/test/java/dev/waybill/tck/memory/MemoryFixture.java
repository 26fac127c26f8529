package dev.waybill.tck.memory;

import dev.waybill.internal.memory.MemoryBroker;
import dev.waybill.internal.memory.MemoryTransportFactory;
import dev.waybill.internal.time.SystemTimekeeper;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Feature;
import dev.waybill.tck.BrokerFixture;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

class MemoryFixture implements BrokerFixture {
    /** For the factories that tests make themselves. */
    static final Timekeeper TIME = new SystemTimekeeper(work -> {
        Thread thread = new Thread(work, "memory-fixture-timer");
        thread.setDaemon(true);
        return thread;
    });

    private final String name = UUID.randomUUID().toString();
    private final MemoryBroker broker = MemoryBroker.named(name);

    final String url() {
        return "memory:" + name;
    }

    @Override
    public Capabilities capabilities() {
        return new MemoryTransportFactory(TIME).capabilities();
    }

    @Override
    public Set<Feature> features() {
        return new MemoryTransportFactory(TIME).features();
    }

    @Override
    public Map<String, String> config() {
        return Map.of("waybill.transport.url", url());
    }

    @Override
    public int maxBodySize() {
        return 16 * 1024 * 1024;
    }

    @Override
    public void publish(String pattern, Map<String, String> headers, byte[] body) {
        broker.publish(pattern, headers, body);
    }

    @Override
    public void deleteQueue(String group, String pattern) {
        broker.deleteQueue(group, pattern);
    }

    @Override
    public void kill() {
        broker.setReachable(false);
    }

    @Override
    public void restart() {
        broker.setReachable(true);
    }

    @Override
    public void restartEmpty() {
        broker.clear();
        restart();
    }

    @Override
    public void close() {
        broker.clear();
    }
}
