package dev.waybill.tck.app;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** What Waybill logs, in all applications of this JVM, from now until this is closed. */
public final class LogCapture implements AutoCloseable {
    // Held, because the log manager forgets a logger, and its handlers, that nothing refers to.
    private final Logger logger = Logger.getLogger("dev.waybill");
    private final Queue<LogRecord> records = new ConcurrentLinkedQueue<>();
    private final Handler handler = new Handler() {
        @Override
        public void publish(LogRecord logged) {
            records.add(logged);
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    /** Starts capturing. */
    public LogCapture() {
        logger.addHandler(handler);
    }

    /** The entries of at least this level, oldest first, each formatted with its stack trace. */
    public List<String> atLeast(Level level) {
        SimpleFormatter formatter = new SimpleFormatter();
        return records.stream()
                .filter(logged -> logged.getLevel().intValue() >= level.intValue())
                .map(formatter::format)
                .toList();
    }

    /** Silences Waybill until this is closed, for a test that makes thousands of dead letters. */
    public void mute() {
        logger.setLevel(Level.SEVERE);
    }

    @Override
    public void close() {
        logger.setLevel(null);
        logger.removeHandler(handler);
    }
}
