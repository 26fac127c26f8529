package dev.waybill.examples.billing.http;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** Turns JAX-RS on. */
@ApplicationPath("/")
public class BillingApplication extends Application {}
