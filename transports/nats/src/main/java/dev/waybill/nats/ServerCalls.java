package dev.waybill.nats;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Text;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamStatusException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Waits for the server's answers, and turns the client's many kinds of failure into the seam's. */
final class ServerCalls {
    static final Duration TIMEOUT = Duration.ofSeconds(10);
    /** How long a request may go unanswered before it counts as lost. */
    static final Duration RETRY_AFTER = Duration.ofSeconds(1);

    private ServerCalls() {}

    static <T> T await(String what, CompletableFuture<T> answer) {
        if (!arrives(what, answer, TIMEOUT)) {
            throw unanswered(what);
        }
        return answer.join();
    }

    /**
     * Sends all requests at once, and repeats the unanswered ones each second, since a cluster silently drops those on
     * their way to a lost leader. The first answer to each counts. Each must be safe to repeat.
     */
    static <T> List<T> retryUntilAnswered(String what, List<Supplier<CompletableFuture<T>>> questions) {
        List<CompletableFuture<T>> answers = new ArrayList<>(questions.size());
        questions.forEach(question -> answers.add(silentIfNoResponder(question.get())));
        List<T> results = new ArrayList<>(questions.size());
        long silences = 0;
        while (results.size() < questions.size()) {
            CompletableFuture<T> next = answers.get(results.size());
            if (arrives(what, next, RETRY_AFTER)) {
                results.add(next.join());
            } else if (++silences == TIMEOUT.dividedBy(RETRY_AFTER)) {
                throw unanswered(what);
            } else {
                for (int i = results.size(); i < questions.size(); i++) {
                    if (!answers.get(i).isDone()) {
                        answers.set(
                                i, answers.get(i).applyToEither(questions.get(i).get(), first -> first));
                    }
                }
            }
        }
        return results;
    }

    static <T> T retryUntilAnswered(String what, Supplier<CompletableFuture<T>> question) {
        return retryUntilAnswered(what, List.of(question)).get(0);
    }

    static <T> T call(String what, Callable<T> call) {
        try {
            return call.call();
        } catch (Exception e) {
            restore(e instanceof InterruptedException);
            throw failure(what, e);
        }
    }

    static MessagingException failure(String what, Throwable cause) {
        if (cause instanceof MessagingException known) {
            return known;
        }
        String message = "NATS could not " + what + ": " + requireNonNullElse(cause.getMessage(), cause.toString());
        boolean lasting = cause instanceof IllegalArgumentException
                || (cause instanceof JetStreamApiException refusal && !ApiErrors.mayPass(refusal));
        return lasting ? new MessagingException(message, cause) : new TransportUnavailableException(message, cause);
    }

    /** An interrupt ends the pause, and stays set. */
    static void pause(Duration time) {
        try {
            TimeUnit.NANOSECONDS.sleep(time.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    static void restore(boolean interrupted) {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Nobody listens while a leader hands over, so the first such answer only leads to a repeat. */
    private static <T> CompletableFuture<T> silentIfNoResponder(CompletableFuture<T> answer) {
        return answer.exceptionallyCompose(failure ->
                failure instanceof JetStreamStatusException || failure.getCause() instanceof JetStreamStatusException
                        ? new CompletableFuture<>()
                        : answer);
    }

    /** Waits through interrupts: the wait is bounded, and giving up would leave a settlement half done. */
    private static boolean arrives(String what, CompletableFuture<?> answer, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    answer.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                    return true;
                } catch (TimeoutException e) {
                    return false;
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (ExecutionException | CancellationException e) {
                    throw failure(what, e instanceof ExecutionException ? requireNonNullElse(e.getCause(), e) : e);
                }
            }
        } finally {
            restore(interrupted);
        }
    }

    private static MessagingException unanswered(String what) {
        return new TransportUnavailableException("NATS could not " + what + ": no answer in " + Text.of(TIMEOUT));
    }
}
