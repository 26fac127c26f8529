package dev.waybill;

import jakarta.enterprise.inject.Stereotype;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes an interface an injectable client. Each abstract method carries {@link EventPattern} or
 * {@link MessagePattern}, and takes at most one payload, plus {@link Header} parameters or one {@link Headers}.
 *
 * <p>Calls fail with a {@link MessagingException}; a method that returns a stage fails the stage instead, except
 * with {@link TransportUnsupportedException}, which is thrown at once.
 */
// A stereotype, because annotated discovery shows extensions no other kind of interface.
@Stereotype
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface MessageClient {}
