package dev.waybill.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessagingException;
import dev.waybill.internal.client.PendingRequests;
import dev.waybill.internal.time.ManualTime;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Transport;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class SendQueueTest {
    final Queue<Runnable> tasks = new ArrayDeque<>();
    final List<List<String>> writes = new ArrayList<>();
    final List<String> failed = new ArrayList<>();
    boolean connected = true;
    boolean inline;
    boolean noThread;
    Runnable duringWrite = () -> {};

    final Transport transport = (Transport) Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Transport.class}, (proxy, method, arguments) -> {
                if (method.getName().equals("send")) {
                    writes.add(((List<?>) arguments[0])
                            .stream().map(message -> ((Outgoing) message).id()).toList());
                    Runnable once = duringWrite;
                    duringWrite = () -> {};
                    once.run();
                }
                return method.getName().equals("sendsInline") && inline;
            });
    final ConnectionAttempt connection =
            new ConnectionAttempt(transport, new PendingRequests(), lost -> connected = false);
    final SendQueue queue = new SendQueue(
            task -> {
                if (noThread) {
                    throw new OutOfMemoryError("unable to create native thread");
                }
                tasks.add(task);
            },
            () -> connected ? connection : null);

    private OutgoingMessage add(String id, boolean mayBlock) {
        OutgoingMessage message = new Event(id);
        queue.add(message, mayBlock);
        return message;
    }

    @Test
    void whatGathersGoesInOneWriteInOrder() {
        List.of("a", "b", "c").forEach(id -> add(id, false));
        assertThat(writes).isEmpty();

        tasks.remove().run();

        assertThat(writes).containsExactly(List.of("a", "b", "c"));
        assertThat(tasks).isEmpty();
    }

    @Test
    void aNewMessageDoesNotOvertakeThoseThatWaitedThroughAnOutage() {
        inline = true;
        connected = false;
        add("old", false);
        connected = true;

        add("new", false);
        duringWrite = () -> add("newer", false);
        tasks.remove().run();
        add("inline", false);

        assertThat(writes).containsExactly(List.of("old", "new"), List.of("newer"), List.of("inline"));
    }

    @Test
    void aCallerThatMayBlockWritesItselfAndLeavesWhatCameMeanwhileToAThread() {
        duringWrite = () -> add("second", true);

        add("first", true);
        assertThat(writes).containsExactly(List.of("first"));
        tasks.remove().run();

        assertThat(writes).containsExactly(List.of("first"), List.of("second"));
    }

    @Test
    void aWithdrawnMessageIsNeverSent() {
        OutgoingMessage withdrawn = add("a", false);
        OutgoingMessage sent = add("b", false);

        assertThat(queue.withdraw(withdrawn)).isTrue();
        tasks.remove().run();

        assertThat(queue.withdraw(sent)).isFalse();
        assertThat(writes).containsExactly(List.of("b"));
    }

    @Test
    void anErrorInAWriteFailsItsBatchAndTheRestWaitsForTheNextConnection() {
        add("a", false);
        duringWrite = () -> {
            add("b", false);
            throw new OutOfMemoryError("on purpose");
        };
        tasks.remove().run();
        assertThat(failed).containsExactly("a");

        connected = true;
        queue.resume();
        tasks.remove().run();

        assertThat(writes).containsExactly(List.of("a"), List.of("b"));
    }

    @Test
    void whatFoundNoThreadGoesAtTheNextResume() {
        noThread = true;
        add("a", false);
        noThread = false;

        queue.resume();
        tasks.remove().run();

        assertThat(writes).containsExactly(List.of("a"));
    }

    @Test
    void closingFailsWhatWaitsAndWhatComesLater() {
        connected = false;
        add("a", false);

        queue.close(new MessagingException("closed"));
        add("b", false);

        assertThat(failed).containsExactly("a", "b");
    }

    private final class Event extends OutgoingMessage {
        Event(String id) {
            super(new Content(id, "orders.created", null, Map.of(), new byte[0]), new ManualTime(), 0);
        }

        @Override
        public Kind kind() {
            return Kind.EVENT;
        }

        @Override
        public boolean requiresConsumer() {
            return false;
        }

        @Override
        public void confirm() {}

        @Override
        public void fail(MessagingException failure) {
            failed.add(id());
        }

        @Override
        protected void expire() {}
    }
}
