package dev.waybill.bench.measure;

/** The parameters of one trial, which arrive as {@code bench.*} system properties. */
public final class Setup {
    public static final String GROUP = "bench";
    public static final String EVENT = "bench.event";
    public static final String REQUEST = "bench.request";

    private Setup() {}

    public static String text(String name, String fallback) {
        return System.getProperty("bench." + name, fallback);
    }

    public static int number(String name, int fallback) {
        return Integer.getInteger("bench." + name, fallback);
    }

    public static String url() {
        return text("url", "memory:");
    }

    public static int port() {
        return number("port", 0);
    }

    public static boolean is(String variant) {
        return text("variant", "").equals(variant);
    }

    public static int prefetch() {
        return number("prefetch", 2000);
    }

    public static int concurrency() {
        return number("concurrency", 1);
    }

    public static int count() {
        return number("count", 0);
    }

    /** Virtual threads from the JDK on which Waybill uses them, so that every contender has the same. */
    public static boolean virtualThreads() {
        return Runtime.version().feature() >= 24;
    }
}
