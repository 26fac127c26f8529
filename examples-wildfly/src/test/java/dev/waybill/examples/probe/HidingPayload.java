package dev.waybill.examples.probe;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.waybill.EventPattern;
import jakarta.enterprise.context.ApplicationScoped;

@ApplicationScoped
public class HidingPayload {
    public record Login(String name, @JsonIgnore String token) {}

    @EventPattern("probe.logins")
    void login(Login login) {}
}
