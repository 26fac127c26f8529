package dev.waybill.rabbitmq;

import dev.waybill.MessagingException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices a node that is cut off from its cluster. Such a node still sends heartbeats and answers every read from its own
 * copy, so only a write shows that it has lost its majority.
 */
final class IsolationCheck {
    private static final Duration BIND_EVERY = Duration.ofSeconds(2);
    private static final Duration CONFIRMS_EVERY = Duration.ofMillis(500);
    private static final Duration BIND_WAIT = Duration.ofSeconds(1);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);
    private static final int SILENT_CHECKS = 8;

    private final AmqpConnection consuming;
    private final AmqpConnection publishing;
    private final Sender sender;
    private final Bindings bindings;
    private final Supplier<Connector> nextNode;
    private final BackgroundTasks tasks;
    private @Nullable Object oldest;
    private int silentChecks;

    IsolationCheck(
            AmqpConnection consuming,
            AmqpConnection publishing,
            Sender sender,
            Bindings bindings,
            Supplier<Connector> nextNode,
            BackgroundTasks tasks) {
        this.consuming = consuming;
        this.publishing = publishing;
        this.sender = sender;
        this.bindings = bindings;
        this.nextNode = nextNode;
        this.tasks = tasks;
    }

    /** Returns once the node should be left. */
    void awaitIsolation() throws InterruptedException {
        do {
            Thread.sleep((bindings.isEmpty() ? CONFIRMS_EVERY : BIND_EVERY).toMillis());
        } while (!(bindings.isEmpty() ? confirmsHaveStopped() : onlyAnotherNodeBinds()));
    }

    /** From this node alone, a partition looks like an election. */
    private boolean onlyAnotherNodeBinds() throws InterruptedException {
        while (!binds(consuming) && consuming.isAlive()) {
            if (nextNodeBinds() && !binds(consuming)) {
                return true;
            }
            Thread.sleep(RETRY_PAUSE.toMillis());
        }
        return false;
    }

    /** An application that only sends may make no other write. An alarm stops confirms on every node. */
    private boolean confirmsHaveStopped() {
        Object waiting = publishing.isWritable() ? sender.oldestUnconfirmed() : null;
        silentChecks = waiting != null && waiting.equals(oldest) ? silentChecks + 1 : 0;
        oldest = waiting;
        return silentChecks >= SILENT_CHECKS;
    }

    private boolean nextNodeBinds() throws InterruptedException {
        Connector connector = nextNode.get();
        try {
            AmqpConnection other = connector.connect("checking");
            boolean binds = binds(other);
            if (binds) {
                tasks.runAndWait(BIND_WAIT, other::close);
            }
            return binds;
        } catch (MessagingException unreachable) {
            return false;
        } finally {
            connector.closeSockets();
        }
    }

    /** A refusal is an answer too. */
    private boolean binds(AmqpConnection connection) throws InterruptedException {
        try {
            tasks.start(() -> bindings.repeatOne(connection)).get(BIND_WAIT.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (ExecutionException refused) {
            return connection.isAlive();
        } catch (TimeoutException e) {
            return false;
        }
    }
}
