package dev.waybill.examples.orders.http;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessageRemoteException;
import dev.waybill.MessageTimeoutException;
import dev.waybill.MessagingException;
import dev.waybill.Reasons;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;

/** Gives a failed publish or request its HTTP status. */
@Provider
@ApplicationScoped
public class MessagingFailures implements ExceptionMapper<MessagingException> {
    @Override
    public Response toResponse(MessagingException failure) {
        Response.Status status = switch (failure) {
            case MessageRemoteException remote ->
                remote.code().equals(Reasons.DENIED) ? Response.Status.FORBIDDEN : Response.Status.BAD_GATEWAY;
            case InvalidMessageException invalid -> Response.Status.BAD_REQUEST;
            case MessageTimeoutException timeout -> Response.Status.GATEWAY_TIMEOUT;
            default -> Response.Status.SERVICE_UNAVAILABLE;
        };
        return Response.status(status)
                .type(MediaType.TEXT_PLAIN)
                .entity(failure.getMessage() + "\n")
                .build();
    }
}
