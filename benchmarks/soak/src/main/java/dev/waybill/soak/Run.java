package dev.waybill.soak;

import dev.waybill.soak.Ledger.Gauge;
import dev.waybill.soak.Ledger.Mark;
import dev.waybill.soak.Outcome.Strike;
import dev.waybill.tck.broker.PrivateServer;
import dev.waybill.tck.broker.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** One target, from its start through its faults to its audit. */
final class Run {
    /** How long a cluster must do without its old leader, unless its clients are back before. */
    private static final Duration LONGEST_ABSENCE = Report.GOAL.multipliedBy(2);

    private final Settings settings;
    private final Ledger ledger;
    private final Broker broker;
    private final Member publisher;
    private final List<Member> consumers;
    private final List<Member> members;
    private final Watch watch;
    private final List<Strike> strikes = new ArrayList<>();

    private Run(Settings settings, Broker broker, Member publisher, Member first, Member second) {
        this.settings = settings;
        this.ledger = settings.openLedger();
        this.broker = broker;
        this.publisher = publisher;
        this.consumers = List.of(first, second);
        this.members = List.of(publisher, first, second);
        this.watch = new Watch(settings.patience());
    }

    static Outcome of(Settings settings) throws IOException, InterruptedException {
        Scratch.deleteTree(settings.directory());
        Files.createDirectories(settings.directory());
        try (Broker broker = settings.target().broker();
                Member publisher = new Member(Publisher.class, 0, settings, broker);
                Member first = new Member(Consumer.class, 0, settings, broker);
                Member second = new Member(Consumer.class, 1, settings, broker)) {
            try {
                return new Run(settings, broker, publisher, first, second).perform();
            } finally {
                for (PrivateServer node : broker.nodes()) {
                    Files.writeString(settings.directory().resolve("Node" + node.port() + ".log"), node.output());
                }
            }
        }
    }

    private Outcome perform() throws InterruptedException {
        Instant start = Instant.now();
        Optional<String> stall = Optional.empty();
        try {
            warmUp();
            for (Fault fault : Fault.plan(settings.target().faults(), settings.seed(), settings.faults())) {
                strikes.add(inflict(fault));
            }
            ledger.allow(settings.events());
            awaitConfirmed(settings.events());
        } catch (Watch.Stall e) {
            stall = Optional.of(
                    e.getMessage() + " " + members.stream().map(Member::examine).toList());
            publisher.kill();
        }
        Audit audit = Audit.settled(settings, ledger, broker);
        return new Outcome(settings, List.copyOf(strikes), stall, audit, OrderAudit.of(ledger), since(start));
    }

    private void warmUp() {
        broker.start();
        members.forEach(Member::start);
        members.forEach(Member::awaitStart);
        ledger.allow(1);
        watch.until("the first event", () -> ledger.count(0, Mark.HANDLED) > 0);
    }

    private Strike inflict(Fault fault) throws InterruptedException {
        PrivateServer leader = prepare(fault);
        Instant struck = Instant.now();
        int confirmed = ledger.get(Gauge.CONFIRMED);
        int backlog = ledger.backlog();
        Runnable repair = strike(fault, leader);
        // What the consumers hold already says nothing about the broker.
        int held = ledger.runs(0) + ledger.runs(1) + consumers.size() * settings.prefetch();
        ledger.set(Gauge.BACKLOG, 0);
        ledger.allow(3 * settings.prefetch());

        boolean election = replacesLeader(fault.kind());
        if (election) {
            awaitSuccessor(leader, repair);
        } else {
            Thread.sleep(fault.length().toMillis());
            repair.run();
        }
        Duration outage = since(struck);
        try (Recovery recovery = new Recovery(ledger, held, !isOrdered())) {
            if (fault.kind() == Fault.Kind.PARTITION) {
                requireSplit(leader, repair);
                if (((Cluster) broker).servesThroughPartition()) {
                    awaitOrRepair("the clients to leave the isolated node", recovery::isComplete, repair);
                }
            }
            boolean neededOldLeader = election && !Watch.within(LONGEST_ABSENCE, recovery::isComplete);
            if (election) {
                repair.run();
            }
            watch.until("the publisher and both consumers after '" + fault.kind() + "'", recovery::isComplete);
            return new Strike(
                    fault.kind(),
                    confirmed,
                    backlog,
                    outage,
                    recovery.untilFirst(),
                    recovery.untilBoth(),
                    recovery.untilConfirm(),
                    neededOldLeader);
        }
    }

    /** Lets events flow until the fault's moment, and returns the node that then leads. */
    private PrivateServer prepare(Fault fault) {
        // A node that has just returned can cause an election, which must not eat the share.
        PrivateServer leader = awaitLeader(broker.nodes());
        if (fault.kind() == Fault.Kind.PARTITION) {
            gatherAt(leader);
        }
        int from = ledger.get(Gauge.ALLOWED);
        int share = (settings.events() - from) / (settings.faults() - strikes.size() + 1);
        ledger.set(Gauge.BACKLOG, 5 * settings.prefetch());
        ledger.allow(share);
        awaitConfirmed(from + (int) (share * fault.moment()));

        leader = awaitLeader(broker.nodes());
        if (fault.kind() == Fault.Kind.PARTITION) {
            gatherAt(leader);
            members.forEach(Member::reconnect);
        } else if (fault.kind() == Fault.Kind.FAILOVER) {
            ((RedisPair) broker).breakReplication();
            ledger.allow(settings.prefetch());
            awaitConfirmed(Math.min(ledger.get(Gauge.ALLOWED), ledger.get(Gauge.CONFIRMED) + settings.prefetch()));
        }
        return leader;
    }

    /** A partition is hardest on the clients of the isolated node, since their connections stay healthy. */
    private void gatherAt(PrivateServer node) {
        int host = broker.hosts().indexOf(node);
        members.forEach(member -> member.confineTo(host));
        watch.until(
                "all to connect to the leader", () -> members.stream().allMatch(member -> member.isConnectedTo(host)));
    }

    private boolean replacesLeader(Fault.Kind kind) {
        return switch (kind) {
            case PARTITION, SWITCHOVER, FAILOVER -> true;
            case BROKER_KILLED, BROKER_PAUSED -> broker instanceof Cluster;
            case CONSUMER_KILLED, CONSUMER_PAUSED, CONSUMER_CUT_OFF, BROKER_CUT_OFF -> false;
        };
    }

    private void awaitSuccessor(PrivateServer leader, Runnable repair) {
        List<PrivateServer> others =
                broker.nodes().stream().filter(node -> !node.equals(leader)).toList();
        awaitOrRepair("a new leader", () -> broker.leaderAmong(others).isPresent(), repair);
    }

    /** An election shows a split only if the old leader is still running. */
    private void requireSplit(PrivateServer isolated, Runnable repair) {
        awaitOrRepair("the isolated node to admit a client", () -> ((Cluster) broker).admitsClient(isolated), repair);
    }

    /** The audit that follows a stall needs the whole broker. */
    private void awaitOrRepair(String what, BooleanSupplier condition, Runnable repair) {
        try {
            watch.until(what, condition);
        } catch (Watch.Stall e) {
            repair.run();
            throw e;
        }
    }

    private void awaitConfirmed(int count) {
        watch.untilReached("a confirm", () -> ledger.get(Gauge.CONFIRMED), count);
    }

    /** Returns what undoes the fault. */
    private Runnable strike(Fault fault, PrivateServer leader) {
        Member consumer = consumers.get(isOrdered() ? ledger.get(Gauge.ACTIVE_CONSUMER) : fault.consumer());
        return switch (fault.kind()) {
            case CONSUMER_KILLED -> {
                consumer.kill();
                yield () -> {
                    consumer.start();
                    consumer.awaitStart();
                };
            }
            case CONSUMER_PAUSED -> {
                consumer.pause();
                yield consumer::resume;
            }
            case CONSUMER_CUT_OFF -> {
                consumer.cutOff();
                yield consumer::reconnect;
            }
            case BROKER_KILLED -> {
                leader.kill();
                yield leader::start;
            }
            case BROKER_PAUSED -> {
                leader.pause();
                yield leader::resume;
            }
            case BROKER_CUT_OFF -> {
                members.forEach(Member::cutOff);
                yield () -> {
                    members.forEach(Member::reconnect);
                    members.forEach(Member::resetConnections);
                };
            }
            case PARTITION -> ((Cluster) broker).partition(leader);
            case SWITCHOVER -> {
                ((PostgresPair) broker).switchOver();
                yield () -> {};
            }
            case FAILOVER -> ((RedisPair) broker).failOver(ledger);
        };
    }

    /** Only the owner has anything to lose, and the other gets no event while it stands by. */
    private boolean isOrdered() {
        return settings.mode() == Mode.ORDERED;
    }

    private PrivateServer awaitLeader(List<PrivateServer> running) {
        List<PrivateServer> found = new ArrayList<>();
        watch.until(
                "a leader", () -> broker.leaderAmong(running).map(found::add).isPresent());
        return found.get(0);
    }

    private static Duration since(Instant start) {
        return Duration.between(start, Instant.now());
    }
}
