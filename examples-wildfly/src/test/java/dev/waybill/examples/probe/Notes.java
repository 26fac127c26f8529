package dev.waybill.examples.probe;

import org.eclipse.microprofile.config.ConfigProvider;

/** Prints what the probe application does to the server's log, under its group's name. */
public final class Notes {
    private Notes() {}

    /** Reading the configuration here shows that the thread has the application's class loader. */
    public static void note(String what) {
        System.out.println("PROBE " + ConfigProvider.getConfig().getValue("waybill.group", String.class) + " " + what);
    }
}
