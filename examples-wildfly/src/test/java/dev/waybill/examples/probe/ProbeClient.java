package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import java.util.concurrent.CompletionStage;

@MessageClient
public interface ProbeClient {
    record Job(String kind, int number) {}

    @EventPattern("probe.job")
    CompletionStage<Void> job(Job job);

    @EventPattern("probe.echo")
    void echo(int attempt);

    @MessagePattern("probe.surroundings")
    String surroundings();
}
