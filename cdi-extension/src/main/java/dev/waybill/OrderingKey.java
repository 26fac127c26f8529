package dev.waybill;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks what an event is ordered by. In each group, an event starts only after every earlier one with the same key has
 * been handled or has become a dead letter.
 *
 * <p>It goes on one record component, field or getter of the payload class itself, or on one parameter of a client
 * method, which then wins. The value is a String, a UUID, an enum or a whole number. A send fails with {@link
 * InvalidMessageException} if it is null, blank or longer than 256 characters. A handler whose payload has the annotation
 * makes its queue an ordered one.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD, ElementType.PARAMETER})
public @interface OrderingKey {}
