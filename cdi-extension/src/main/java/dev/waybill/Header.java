package dev.waybill;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Binds a parameter to a header. Its type is a String, number, boolean, UUID or enum, or an {@code Optional} of one.
 *
 * <p>In a handler, a missing header makes the message invalid unless the type is {@code Optional}. In a client, null
 * and an empty {@code Optional} send no header.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Header {
    /** The header's name, matched in any letter case. */
    String value();
}
