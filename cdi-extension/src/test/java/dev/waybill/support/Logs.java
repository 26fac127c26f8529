package dev.waybill.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;

/** Captures what Waybill logs. */
public final class Logs extends Handler implements AutoCloseable {
    private final java.util.logging.Logger logger = java.util.logging.Logger.getLogger("dev.waybill");
    private final List<String> lines = new CopyOnWriteArrayList<>();
    private final Supplier<String> context;

    public Logs() {
        this(() -> "");
    }

    /** Ends each line with what the supplier gives on the thread that logs it. */
    public Logs(Supplier<String> context) {
        this.context = context;
        logger.addHandler(this);
    }

    /** Each record as its level, its message and its exception. */
    public List<String> lines() {
        return lines;
    }

    @Override
    public void publish(LogRecord record) {
        lines.add(record.getLevel() + " " + new SimpleFormatter().formatMessage(record)
                + (record.getThrown() == null ? "" : " " + record.getThrown()) + context.get());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
    }
}
