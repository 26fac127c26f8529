package dev.waybill.examples.orders;

import dev.waybill.examples.probe.ConsoleScenarios;
import dev.waybill.examples.probe.Shop;
import dev.waybill.tck.broker.Loopback;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

class ConsoleIT extends ConsoleScenarios {
    private final List<Helidon> servers = new ArrayList<>();

    @Override
    protected List<String> startReplicas(Map<String, String> config) throws IOException {
        Map<String, String> environment = new HashMap<>();
        config.forEach(
                (key, value) -> environment.put(key.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_"), value));
        for (int i = 0; i < 2; i++) {
            servers.add(new Helidon(broker.url(), environment).probing(Shop.class, List.of(Path.of("target/libs/*"))));
            servers.get(i).start();
        }
        return servers.stream()
                .map(server -> "http://" + Loopback.HOST + ":" + server.port())
                .toList();
    }

    @Override
    protected void stopReplicas() {
        servers.forEach(Helidon::close);
    }

    @Override
    protected String log() {
        return servers.get(0).output();
    }
}
