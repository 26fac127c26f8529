package dev.waybill.tck.broker;

/** Runs one private broker until this JVM is told to end, for scripts. */
public final class Standalone {
    private Standalone() {}

    /** The argument is {@code RabbitMQ} or {@code PostgreSQL}. Prints "Ready at" and the URL. */
    public static void main(String[] arguments) throws InterruptedException {
        String url = switch (arguments[0]) {
            case "RabbitMQ" -> RabbitServer.started().url();
            case "PostgreSQL" -> PostgresServer.started().url();
            default -> throw new IllegalArgumentException("No such broker: " + arguments[0]);
        };
        System.out.println("Ready at " + url);
        Thread.currentThread().join();
    }
}
