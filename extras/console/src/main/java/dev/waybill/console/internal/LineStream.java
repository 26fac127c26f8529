package dev.waybill.console.internal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waybill.DeadLetters;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * A response of JSON lines, written while a pass runs. The pass ends when its caller hangs up. So no replica keeps a job,
 * and a load balancer needs no sticky sessions.
 */
final class LineStream implements DeadLetters.Progress {
    private static final Duration REPORT_EVERY = Duration.ofMillis(200);

    private final OutputStream out;
    private long reportedAt = System.nanoTime();
    private boolean begun;
    private boolean callerLeft;

    private LineStream(OutputStream out) {
        this.out = out;
    }

    /** A failure has its own status until the first line is out, and after that is the last line. */
    static Response.ResponseBuilder of(Consumer<LineStream> work) {
        StreamingOutput body = out -> {
            LineStream lines = new LineStream(out);
            try {
                work.accept(lines);
            } catch (RuntimeException e) {
                Problem problem = Problem.of(e);
                if (!lines.begun) {
                    throw new WebApplicationException(e, Responses.failure(problem));
                }
                lines.write(Json.error(problem));
            }
        };
        // Without this header, nginx holds the lines back.
        return Responses.of(200, "application/x-ndjson", body).header("X-Accel-Buffering", "no");
    }

    @Override
    public boolean proceed(long seen, long done) {
        if (System.nanoTime() - reportedAt > REPORT_EVERY.toNanos()) {
            reportedAt = System.nanoTime();
            write(Json.object().set("progress", Json.object().put("seen", seen).put("done", done)));
            attempt(out::flush);
        }
        return isWanted();
    }

    boolean isWanted() {
        return !callerLeft;
    }

    void write(JsonNode line) {
        begun = true;
        attempt(() -> out.write(Json.line(line)));
    }

    private void attempt(Output output) {
        try {
            if (!callerLeft) {
                output.run();
            }
        } catch (IOException | RuntimeException gone) {
            // Helidon reports a closed connection with an unchecked exception of its own.
            callerLeft = true;
        }
    }

    private interface Output {
        void run() throws IOException;
    }
}
