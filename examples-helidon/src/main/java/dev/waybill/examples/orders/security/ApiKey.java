package dev.waybill.examples.orders.security;

import dev.waybill.WithHeaders;
import dev.waybill.examples.orders.contract.OrderClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** The one check that HTTP requests and messages share. */
@ApplicationScoped
public class ApiKey {
    private final byte[] expected;

    @Inject
    ApiKey(@ConfigProperty(name = "orders.api-key") String expected) {
        this.expected = expected.getBytes(StandardCharsets.UTF_8);
    }

    public boolean isCarriedBy(WithHeaders source) {
        String given = source.header(OrderClient.API_KEY);
        // Takes a time that depends only on the length of its first argument, and so tells nothing about the key.
        return given != null && MessageDigest.isEqual(given.getBytes(StandardCharsets.UTF_8), expected);
    }
}
