package dev.waybill.console.internal;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnsupportedException;

/** Why a call is refused or has failed, in words for the operator. */
final class Problem extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final System.Logger LOG = System.getLogger(Problem.class.getName());

    private final int status;

    Problem(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    static Problem of(RuntimeException failure) {
        if (failure instanceof Problem problem) {
            return problem;
        }
        if (failure instanceof InvalidMessageException) {
            return new Problem(422, failure.getMessage() + ". The dead letter is unchanged.");
        }
        if (failure instanceof TransportUnsupportedException) {
            return new Problem(409, failure.getMessage() + ".");
        }
        if (failure instanceof MessagingException) {
            String why = String.valueOf(failure.getMessage()).replace("TransportUnavailableException: ", "");
            return new Problem(503, why + ". Nothing is lost; try again in a moment.");
        }
        if (failure instanceof IllegalArgumentException) {
            return new Problem(404, failure.getMessage() + ".");
        }
        LOG.log(System.Logger.Level.WARNING, "A call of the console failed", failure);
        return new Problem(500, "The console failed. The application's log has the cause.");
    }

    int status() {
        return status;
    }
}
