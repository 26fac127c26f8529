package dev.waybill.examples.orders.http;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.enterprise.context.Dependent;
import jakarta.ws.rs.ext.ContextResolver;
import jakarta.ws.rs.ext.Provider;

/** The mapper for HTTP bodies, which would otherwise read a quantity of 1.5 as 1. Messages have their own. */
@Provider
@Dependent // Jersey does not recognise a resolver behind a client proxy.
public class HttpJson implements ContextResolver<ObjectMapper> {
    private final ObjectMapper mapper = new ObjectMapper().disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT);

    @Override
    public ObjectMapper getContext(Class<?> type) {
        return mapper;
    }
}
