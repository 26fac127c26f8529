package dev.waybill.redis;

import dev.waybill.MessagingException;
import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Outgoing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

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
        check(Outgoing::confirm);
    }

    /** Confirms events only once the server has written them, which may be after this returns. */
    void run(DurableWrites writes) {
        CompletableFuture<Void> written = writes.submit(commands);
        List<Outgoing> events = new ArrayList<>(steps.size());
        check(message -> {
            if (message.kind() == Outgoing.Kind.EVENT) {
                events.add(message);
            } else {
                message.confirm();
            }
        });
        var unused = written.whenComplete((nothing, failure) -> {
            if (failure == null) {
                events.forEach(Outgoing::confirm);
            } else {
                events.forEach(event -> event.fail(DurableWrites.unconfirmed(failure)));
            }
        });
    }

    private void check(Consumer<Outgoing> accepted) {
        for (Step step : steps) {
            try {
                step.check().run();
                accepted.accept(step.message());
            } catch (NoRouteException | TransportUnavailableException e) {
                step.message().fail(e);
            } catch (MessagingException e) {
                step.message().fail(new TransportUnavailableException(String.valueOf(e.getMessage()), e));
            }
        }
    }

    private record Step(Outgoing message, Runnable check) {}
}
