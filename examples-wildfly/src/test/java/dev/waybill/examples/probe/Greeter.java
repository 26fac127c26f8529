package dev.waybill.examples.probe;

/** A service that only the deployment's own class loader can find. */
public interface Greeter {
    class Own implements Greeter {}
}
