package dev.waybill.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.waybill.Consumers;
import dev.waybill.DeadLetters;
import dev.waybill.MessagingException;
import dev.waybill.internal.client.Clients;
import dev.waybill.internal.client.EnqueueNotifier;
import dev.waybill.internal.client.PendingRequests;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.consume.ActiveQueues;
import dev.waybill.internal.consume.ConsumerRegistry;
import dev.waybill.internal.consume.Pause;
import dev.waybill.internal.consume.Rest;
import dev.waybill.internal.control.GroupChannel;
import dev.waybill.internal.control.Inventory;
import dev.waybill.internal.control.OwnerBalancer;
import dev.waybill.internal.control.QueueAdmin;
import dev.waybill.internal.deadletter.DeadLetterAdmin;
import dev.waybill.internal.dispatch.CircuitBreaker;
import dev.waybill.internal.plan.Plan;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.plan.TransportPlan;
import dev.waybill.internal.threads.CallbackExecutor;
import dev.waybill.internal.threads.Supervisor;
import dev.waybill.internal.threads.Threads;
import dev.waybill.internal.time.Deadline;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.internal.transaction.Transactions;
import dev.waybill.spi.QueueSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One application's messaging, from start to stop. Making it does no I/O. */
public final class Engine {
    private enum State {
        STARTING,
        RUNNING,
        STOPPING
    }

    private final Plan plan;
    private final List<Participant> participants;
    private final Threads threads;
    private final Supervisor supervisor;
    private final Transactions transactions;
    private final CloseStack closeStack = new CloseStack();
    private final PendingRequests pendingRequests = new PendingRequests();
    private final Map<String, ReconnectingTransport> connections = new LinkedHashMap<>();
    private final ActiveQueues active;
    private final ConsumerRegistry consumers;
    private final Clients clients;
    private final DeadLetters deadLetters;
    private final QueueAdmin queueAdmin;
    private final Runnable joinGroup;
    private final AtomicBoolean started = new AtomicBoolean();
    private final AtomicReference<State> state = new AtomicReference<>(State.STARTING);
    private @Nullable Deadline stopBy;

    public Engine(Plan plan, Wiring wiring, List<Participant> participants, Threads threads, Timekeeper time) {
        this.participants = participants;
        supervisor = new Supervisor(threads.platform("supervisor"));
        closeStack.enter(supervisor, grace -> supervisor.close());
        closeStack.enter(wiring.failures(), grace -> wiring.failures().close());
        participants.forEach(participant -> closeStack.enter(participant, participant::close));
        this.plan = plan;
        this.threads = threads;
        transactions = wiring.transactions();
        for (TransportPlan transport : plan.transports()) {
            List<QueueSpec> queues = plan.activeQueues().stream()
                    .filter(queue -> transport.equals(queue.transport()))
                    .filter(queue -> !queue.spec().request() || queue.policy().autostart())
                    .filter(queue -> !queue.isBroadcast() && !queue.former())
                    .map(QueuePlan::spec)
                    .toList();
            connections.put(
                    transport.name(),
                    new ReconnectingTransport(transport, queues, threads.internal(), pendingRequests, this::opening));
        }
        Optional<Instrumentation> instrumentation = participants.stream()
                .filter(Instrumentation.class::isInstance)
                .map(Instrumentation.class::cast)
                .findFirst();
        QueueAssembler assembler = new QueueAssembler(plan, connections, wiring, instrumentation, threads, time);
        active = new ActiveQueues(
                plan.activeQueues().stream().map(assembler::serve).toList());
        consumers = new ConsumerRegistry(active, threads.internal(), time);
        deadLetters = new DeadLetterAdmin(active, connections(), assembler::payloadCheck);
        String self = UUID.randomUUID().toString();
        Inventory inventory = new Inventory(
                connections(),
                plan.queues(),
                wiring.clients().stream()
                        .map(client -> client.method().operation())
                        .toList());
        QueuePlan control = plan.control();
        if (control == null) {
            queueAdmin = new QueueAdmin(self, active, consumers, null, inventory, time);
            joinGroup = () -> {};
        } else {
            GroupChannel channel = new GroupChannel(
                    self,
                    control,
                    requireNonNull(connections.get(control.activeTransport().name())),
                    time);
            queueAdmin = new QueueAdmin(self, active, consumers, channel, inventory, time);
            joinGroup = () -> {
                supervisor.supervise(new OwnerBalancer(consumers, channel, time));
                consumers.startInternal(assembler.activate(control, channel, new CircuitBreaker(control, time)));
            };
        }
        Consumer<String> onConfirm =
                wiring.nudge() == null ? pattern -> {} : new EnqueueNotifier(threads.application(), wiring.nudge());
        clients = new Clients(
                wiring.clients(),
                plan,
                wiring.codecs(),
                connections,
                new Clients.Context(
                        pendingRequests,
                        wiring.filters(),
                        !plan.propagatedHeaders().isEmpty(),
                        new CallbackExecutor(threads.application()),
                        threads.internal(),
                        onConfirm,
                        transactions,
                        (operation, transport) -> instrumentation.map(present -> present.sends(operation, transport)),
                        time));
    }

    public Plan plan() {
        return plan;
    }

    public List<ReconnectingTransport> connections() {
        return List.copyOf(connections.values());
    }

    public ActiveQueues queues() {
        return active;
    }

    /** What each consumer waits for, or empty while any has work. */
    public Optional<List<Rest>> rest() {
        return consumers.rest();
    }

    public QueueAdmin queueAdmin() {
        return queueAdmin;
    }

    public Clients clients() {
        return clients;
    }

    public Consumers consumers() {
        prepare();
        return consumers;
    }

    public DeadLetters deadLetters() {
        return deadLetters;
    }

    public Transactions transactions() {
        return transactions;
    }

    /** How many requests await a reply. */
    public int pendingRequests() {
        return pendingRequests.size();
    }

    /** Looks up what the server offers. Call it on a container's thread, before the application's own code can use any. */
    public void prepare() {
        threads.choose(plan.threads());
        transactions.refresh();
    }

    /** Opens the transports in order, and then consumes. The caller closes the engine if this fails. */
    public void start() {
        if (started.getAndSet(true)) {
            return;
        }
        prepare();
        connections.values().forEach(ReconnectingTransport::open);
        checkInboxes();
        participants.forEach(Participant::start);
        joinGroup.run();
        consumers.autostart();
        state.compareAndSet(State.STARTING, State.RUNNING);
        StartupTable.log(plan);
    }

    /** Follows the state of the server. It does not wait. */
    public void setPause(Pause pause) {
        consumers.setPause(pause);
        participants.forEach(participant -> participant.setSuspended(pause == Pause.ALL));
    }

    /** Waits until nothing runs any more, or the pause is lifted. */
    public void awaitPaused() {
        consumers.awaitPaused();
        participants.forEach(Participant::awaitSuspended);
    }

    /** Stops intake and waits for running handlers. Clients still work afterwards. Begins the grace period. */
    public synchronized Deadline stopConsuming() {
        if (stopBy == null) {
            state.set(State.STOPPING);
            Deadline deadline = Deadline.after(plan.grace());
            stopBy = deadline;
            consumers.signalStop();
            participants.forEach(Participant::stopIntake);
            consumers.awaitStop(deadline);
            participants.forEach(participant -> participant.awaitStop(deadline));
        }
        return stopBy;
    }

    public synchronized void close() {
        closeStack.close(stopConsuming());
    }

    public Status status() {
        State now = requireNonNull(state.get());
        return now == State.RUNNING
                ? Status.of(connections.values(), consumers.status(), participants)
                : Status.notReady(now.name().toLowerCase(Locale.ROOT));
    }

    private void opening(ReconnectingTransport connection) {
        closeStack.enter(connection, connection::close);
        supervisor.supervise(connection);
        supervisor.supervise(consumers);
    }

    /** On a pool of its own, an inbox would commit apart from the handler's JTA work. One that is down is checked at its first use. */
    private void checkInboxes() {
        for (QueuePlan queue : plan.activeQueues()) {
            TransportPlan inbox = queue.policy().inbox();
            if (inbox != null
                    && transactions.managed().available()
                    && requireNonNull(connections.get(inbox.name())).trouble().isEmpty()
                    && !requireNonNull(connections.get(inbox.name()))
                            .transport()
                            .store()
                            .isApplicationDataSource()) {
                throw new MessagingException(
                        "The inbox of " + queue.name() + " cannot join JTA transactions; set waybill.transport."
                                + (inbox.name().equals(TransportPlan.DEFAULT) ? "" : inbox.name() + ".")
                                + "datasource in place of the URL");
            }
        }
    }
}
