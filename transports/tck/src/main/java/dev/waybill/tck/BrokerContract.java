package dev.waybill.tck;

/** {@link TransportContract} and the tests that need several processes. Extend this for any broker outside the JVM. */
public abstract class BrokerContract extends TransportContract implements ProcessTests {}
