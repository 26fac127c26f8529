package dev.waybill.internal.dispatch;

/** One delivery's request context, and the owner of the dependent beans made for it. Confined to one thread. */
public interface DeliveryScope extends AutoCloseable {
    /** Runs the cleanup when the scope closes, last added first. */
    void onClose(Runnable cleanup);

    @Override
    void close();
}
