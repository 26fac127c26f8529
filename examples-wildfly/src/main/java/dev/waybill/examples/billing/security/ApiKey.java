package dev.waybill.examples.billing.security;

import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** The secret that the two services share. */
@Dependent
public class ApiKey {
    private final String value;

    @Inject
    ApiKey(@ConfigProperty(name = "api-key") String value) {
        this.value = value;
    }

    public String value() {
        return value;
    }
}
