package dev.waybill.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.waybill.Consumers;
import dev.waybill.DeadLetters;
import dev.waybill.MessagingException;
import dev.waybill.internal.client.Clients;
import dev.waybill.internal.client.Correlations;
import dev.waybill.internal.client.Nudges;
import dev.waybill.internal.consume.ActiveQueues;
import dev.waybill.internal.consume.Handles;
import dev.waybill.internal.consume.Pause;
import dev.waybill.internal.deadletter.DeadLetterAdmin;
import dev.waybill.internal.link.Link;
import dev.waybill.internal.plan.Plan;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.plan.TransportPlan;
import dev.waybill.internal.threads.Spillover;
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
    private final Transactions transactions;
    private final CloseLedger ledger = new CloseLedger();
    private final Correlations correlations = new Correlations();
    private final Map<String, Link> links = new LinkedHashMap<>();
    private final ActiveQueues active;
    private final Handles handles;
    private final Clients clients;
    private final DeadLetters deadLetters;
    private final AtomicBoolean started = new AtomicBoolean();
    private final AtomicReference<State> state = new AtomicReference<>(State.STARTING);
    private @Nullable Deadline stopBy;

    public Engine(Plan plan, Wiring wiring, List<Participant> participants, Threads threads, Timekeeper time) {
        this.participants = participants;
        ledger.enter(wiring.failures(), grace -> wiring.failures().close());
        participants.forEach(participant -> ledger.enter(participant, participant::close));
        this.plan = plan;
        this.threads = threads;
        transactions = wiring.transactions();
        for (TransportPlan transport : plan.transports()) {
            List<QueueSpec> queues = plan.activeQueues().stream()
                    .filter(queue -> transport.equals(queue.transport()))
                    .filter(queue -> !queue.spec().request() || queue.policy().autostart())
                    .map(QueuePlan::spec)
                    .toList();
            links.put(
                    transport.name(),
                    new Link(
                            transport,
                            queues,
                            threads.internal(),
                            correlations,
                            link -> ledger.enter(link, link::close)));
        }
        Optional<Instrument> instrument = participants.stream()
                .filter(Instrument.class::isInstance)
                .map(Instrument.class::cast)
                .findFirst();
        active = new ActiveQueues(plan.activeQueues().stream()
                .map(new Serving(plan, links, wiring, instrument, threads, time)::serve)
                .toList());
        handles = new Handles(active, threads.internal(), time);
        deadLetters = new DeadLetterAdmin(active, links());
        Consumer<String> onConfirm =
                wiring.nudge() == null ? pattern -> {} : new Nudges(threads.application(), wiring.nudge());
        clients = new Clients(
                wiring.clients(),
                plan.clients(),
                links,
                new Clients.Context(
                        correlations,
                        wiring.filters(),
                        !plan.propagatedHeaders().isEmpty(),
                        new Spillover(threads.application()),
                        threads.internal(),
                        onConfirm,
                        transactions,
                        (operation, transport) -> instrument.map(watching -> watching.sends(operation, transport)),
                        time));
    }

    public Plan plan() {
        return plan;
    }

    public List<Link> links() {
        return List.copyOf(links.values());
    }

    public ActiveQueues queues() {
        return active;
    }

    /** Whether any message is between its read and the end of its settlement. */
    public boolean holdsMessages() {
        return handles.status().stream().anyMatch(queue -> queue.held() > 0);
    }

    public Clients clients() {
        return clients;
    }

    public Consumers consumers() {
        prepare();
        return handles;
    }

    public DeadLetters deadLetters() {
        return deadLetters;
    }

    public Transactions transactions() {
        return transactions;
    }

    /** How many requests await a reply. */
    public int pendingRequests() {
        return correlations.size();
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
        links.values().forEach(Link::open);
        checkInboxes();
        participants.forEach(Participant::start);
        handles.autostart();
        state.compareAndSet(State.STARTING, State.RUNNING);
        StartupTable.log(plan);
    }

    /** Follows the state of the server. It does not wait. */
    public void setPause(Pause pause) {
        handles.setPause(pause);
        participants.forEach(participant -> participant.setSuspended(pause == Pause.ALL));
    }

    /** Waits until nothing runs any more, or the pause is lifted. */
    public void awaitPaused() {
        handles.awaitPaused();
        participants.forEach(Participant::awaitSuspended);
    }

    /** Stops intake and waits for running handlers. Clients still work afterwards. Begins the grace period. */
    public synchronized Deadline stopConsuming() {
        if (stopBy == null) {
            state.set(State.STOPPING);
            Deadline deadline = Deadline.after(plan.grace());
            stopBy = deadline;
            handles.signalStop();
            participants.forEach(Participant::stopIntake);
            handles.awaitStop(deadline);
            participants.forEach(participant -> participant.awaitStop(deadline));
        }
        return stopBy;
    }

    public synchronized void close() {
        ledger.close(stopConsuming());
    }

    public Status status() {
        State now = requireNonNull(state.get());
        return now == State.RUNNING
                ? Status.of(links.values(), handles.status(), participants)
                : Status.notReady(now.name().toLowerCase(Locale.ROOT));
    }

    /** On a pool of its own, an inbox would commit apart from the handler's JTA work. One that is down is checked at its first use. */
    private void checkInboxes() {
        for (QueuePlan queue : plan.activeQueues()) {
            TransportPlan inbox = queue.policy().inbox();
            if (inbox != null
                    && transactions.managed().available()
                    && requireNonNull(links.get(inbox.name())).trouble().isEmpty()
                    && !requireNonNull(links.get(inbox.name()))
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
