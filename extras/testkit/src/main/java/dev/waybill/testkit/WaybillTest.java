package dev.waybill.testkit;

import dev.waybill.internal.cdi.WaybillExtension;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.jboss.weld.junit5.auto.AddExtensions;
import org.jboss.weld.junit5.auto.EnableAutoWeld;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs each test of a class in a Weld container with Waybill, JTA and a {@link TestBroker}. Name the handlers with
 * {@code @AddBeanClasses}; what they inject is found from there.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@EnableAutoWeld
@ExtendWith(FailureReport.class)
@AddExtensions({WaybillExtension.class, TestBrokerExtension.class})
public @interface WaybillTest {}
