package dev.waybill;

import java.util.Optional;

/**
 * A guard that says who sent a message. A handler with {@code @RolesAllowed} or {@code @DenyAll} needs one: name it in
 * {@link Guard}, or give it {@code @Priority}.
 */
public interface CallerGuard extends DeliveryGuard {
    /** Empty if the message proves no caller. Only a handler that asks for no role then runs. */
    Optional<Caller> callerOf(InboundMessage message);

    /** Notes the caller, and leaves the decision to the handler's annotations. */
    @Override
    default boolean allows(InboundMessage message) {
        callerOf(message).ifPresent(caller -> message.set(Caller.KEY, caller));
        return true;
    }
}
