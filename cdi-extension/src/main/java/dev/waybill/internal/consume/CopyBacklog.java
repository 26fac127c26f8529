package dev.waybill.internal.consume;

/** Counts the messages that wait for their retry or dead copy to be stored, and notices when the broker stores none. */
final class CopyBacklog {
    private int waiting;
    private boolean sameSinceTick;
    private volatile int heldUp;

    synchronized void add() {
        waiting++;
        if (heldUp > 0) {
            heldUp = waiting;
        }
    }

    synchronized void remove(int count) {
        waiting -= count;
        sameSinceTick = false;
        heldUp = 0;
    }

    /** Returns whether the copies are held up: they were waiting at the last tick, and none has been answered since. */
    synchronized boolean tick() {
        heldUp = sameSinceTick ? waiting : 0;
        sameSinceTick = waiting > 0;
        return heldUp > 0;
    }

    /** How many wait, or 0 while the broker answers. */
    int heldUp() {
        return heldUp;
    }
}
