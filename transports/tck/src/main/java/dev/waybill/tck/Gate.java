package dev.waybill.tck;

import java.util.concurrent.CountDownLatch;

/** Holds handlers until a test lets them go, or ends. */
final class Gate {
    private final CountDownLatch opened = new CountDownLatch(1);

    void open() {
        opened.countDown();
    }

    void pass() throws InterruptedException {
        opened.await();
    }
}
