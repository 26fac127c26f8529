package dev.waybill.redis;

import dev.waybill.MessagingException;
import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Outgoing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Sends a batch of messages as one pipeline, and confirms or fails each according to its replies. */
final class SendBatch {
    private final List<Command> commands = new ArrayList<>();
    private final List<Step> steps = new ArrayList<>();

    /** The message is confirmed unless the check, which runs after the commands, throws. */
    void add(Outgoing message, Runnable check, Command... sent) {
        commands.addAll(Arrays.asList(sent));
        steps.add(new Step(message, check));
    }

    /** Its reply is ignored. */
    void add(Command command) {
        commands.add(command);
    }

    void run(RedisClient redis) {
        redis.run(commands);
        for (Step step : steps) {
            try {
                step.check().run();
                step.message().confirm();
            } catch (NoRouteException | TransportUnavailableException e) {
                step.message().fail(e);
            } catch (MessagingException e) {
                step.message().fail(new TransportUnavailableException(String.valueOf(e.getMessage()), e));
            }
        }
    }

    private record Step(Outgoing message, Runnable check) {}
}
