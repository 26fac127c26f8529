package dev.waybill.bench.waybill;

import dev.waybill.bench.measure.Setup;
import dev.waybill.tck.app.Application;

/** Starts Waybill with every setting at its default but prefetch and concurrency. */
public final class Applications {
    private Applications() {}

    public static Application.Builder of(String url, String type, Class<?>... beans) {
        return Application.of(beans)
                .beans(Orders.class)
                .config("waybill.transport.url", url)
                .config("waybill.transport.type", type)
                .config("waybill.group", Setup.GROUP)
                .config("waybill.consume", beans.length == 0 ? "" : "*")
                .config("waybill.client.timeout", "30s")
                .config("waybill.queue.prefetch", Setup.prefetch())
                .config("waybill.queue.concurrency", Setup.concurrency());
    }

    static Application.Builder of(Class<?>... beans) {
        return of(Setup.url(), Setup.text("type", ""), beans);
    }
}
