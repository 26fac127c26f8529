package dev.waybill;

import static java.util.Objects.requireNonNull;

import java.util.Set;

/**
 * Who sent a message, as a {@link CallerGuard} has established it.
 *
 * @param name the caller's name
 * @param roles what {@code @RolesAllowed} is checked against
 */
public record Caller(String name, Set<String> roles) {
    /** Where later guards and the handler find the caller: {@code message.get(Caller.KEY)}. */
    public static final Local<Caller> KEY = Local.named("caller");

    /** Copies the roles. */
    public Caller {
        requireNonNull(name, "name");
        roles = Set.copyOf(roles);
    }
}
