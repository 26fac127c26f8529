package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.eclipse.microprofile.config.ConfigProvider;

/** A handler that runs for as long as a file exists. */
@Named
@ApplicationScoped
public class Held implements Scenario {
    @MessageClient
    public interface Events {
        @EventPattern("held")
        void send(int number);
    }

    @Inject
    Events events;

    @Override
    public Object run(String count) {
        IntStream.range(0, Integer.parseInt(count)).forEach(events::send);
        return "";
    }

    @EventPattern("held")
    void handle(MessageContext<Integer> message) throws InterruptedException {
        Notes.note("holding " + message.payload() + " attempt=" + message.attempt());
        Path gate = Path.of(ConfigProvider.getConfig().getValue("probe.gate", String.class));
        while (Files.exists(gate)) {
            Thread.sleep(10);
        }
        Notes.note("released " + message.payload());
    }
}
