package dev.waybill.examples.probe;

import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import dev.waybill.ReplyException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.microprofile.faulttolerance.Asynchronous;
import org.eclipse.microprofile.faulttolerance.Fallback;
import org.eclipse.microprofile.faulttolerance.Retry;

/** Calls clients that have Fault Tolerance annotations. */
@Named
@ApplicationScoped
public class Tolerant implements Scenario {
    @MessageClient
    public interface Calls {
        @Retry(maxRetries = 2, jitter = 0)
        @MessagePattern("tolerant.third-time")
        int thirdTime(String key);

        @Asynchronous
        @Retry(maxRetries = 2, jitter = 0)
        @MessagePattern("tolerant.third-time")
        CompletionStage<Integer> thirdTimeLater(String key);

        @Retry(maxRetries = 1, jitter = 0)
        @Fallback(fallbackMethod = "standIn")
        @MessagePattern("tolerant.third-time")
        int givesUp(String key);

        default int standIn(String key) {
            return -1;
        }
    }

    private final Map<String, Integer> calls = new ConcurrentHashMap<>();

    @Inject
    Calls client;

    @Override
    public Object run(String unused) throws Exception {
        return client.thirdTime("a") + " "
                + client.thirdTimeLater("b").toCompletableFuture().get() + " " + client.givesUp("c");
    }

    @MessagePattern("tolerant.third-time")
    int answer(String key) {
        int call = calls.merge(key, 1, Integer::sum);
        if (call < 3) {
            throw new ReplyException("busy", "not yet");
        }
        return call;
    }
}
