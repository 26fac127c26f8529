package dev.waybill.nats;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.MessagingException;
import dev.waybill.spi.QueueSpec;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamManagement;
import io.nats.client.JetStreamOptions;
import io.nats.client.Message;
import io.nats.client.PurgeOptions;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ApiResponse;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.api.DeliverPolicy;
import io.nats.client.api.DiscardPolicy;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.api.StreamInfo;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Creates, updates and removes the streams and consumers of event queues. */
final class Topology {
    private static final Logger LOG = System.getLogger(Topology.class.getName());
    /** The description that tells a stream of Waybill's from an adopted one. */
    private static final String OWN = "Made by Waybill";

    private final NatsClient client;
    private final int replicas;

    Topology(NatsClient client, int replicas) {
        this.client = client;
        this.replicas = replicas;
    }

    JetStreamManagement api() {
        JetStreamOptions options = JetStreamOptions.builder()
                .requestTimeout(ServerCalls.TIMEOUT.dividedBy(2))
                .build();
        return ServerCalls.call("reach JetStream", () -> client.connection().jetStreamManagement(options));
    }

    void declare(QueueSpec queue) {
        Names names = Names.of(queue);
        declareDead(queue);
        find(names.bodies().stream()).ifPresent(present -> declareBodies(queue));
        ensure(stream(names.attempts()).maxMessagesPerSubject(1));
        declareEvents(queue, names);
    }

    /** Makes what dead letters and their replay need. */
    void declareDead(QueueSpec queue) {
        Names names = Names.of(queue);
        retain(names.dead(), queue);
        ensure(stream(names.replays()).retentionPolicy(RetentionPolicy.WorkQueue));
        ConsumerConfiguration.Builder replays =
                consumer(names.queue(), queue).filterSubject(names.replays().subject() + ">");
        ensure(names.replays().stream(), replays.build(), true);
    }

    void declareBodies(QueueSpec queue) {
        retain(Names.of(queue).bodies(), queue);
    }

    long countPending(Names names) {
        return ServerCalls.call(
                "count the events of " + names.queue(),
                () -> api().getConsumerInfo(names.events(), names.group()).getNumPending()
                        + api().getConsumerInfo(names.replays().stream(), names.queue())
                                .getNumPending());
    }

    void retire(Names names) {
        String what = "retire " + names.queue() + " of " + names.group();
        ApiErrors.ifFound(what, () -> api().deleteConsumer(names.events(), names.group()));
        // With no consumer left, the stream would confirm events and drop them.
        if (find(names.events())
                .filter(info -> info.getStreamState().getConsumerCount() == 0)
                .isPresent()) {
            ApiErrors.ifFound(what, () -> api().deleteStream(names.events()));
        }
        ApiErrors.ifFound(what, () -> api().deleteConsumer(names.replays().stream(), names.queue()));
        for (Names.Store shared : List.of(names.replays(), names.attempts())) {
            ApiErrors.ifFound(
                    what, () -> api().purgeStream(shared.stream(), PurgeOptions.subject(shared.subject() + ">")));
        }
        for (Names.Store own : List.of(names.dead(), names.bodies())) {
            ApiErrors.ifFound(what, () -> api().deleteStream(own.stream()));
        }
    }

    /** A new stream gets its subjects last, since until it has a consumer it would confirm events and drop them. */
    private void declareEvents(QueueSpec queue, Names names) {
        StreamInfo stream = queue.declare()
                ? ensure(stream(names.events(), names.placeholder()).retentionPolicy(RetentionPolicy.Interest))
                : find(names.events())
                        .orElseThrow(() -> new MessagingException("The stream '" + names.events()
                                + "' does not exist, and declare is false; create it, or correct the address"));
        StreamConfiguration present = stream.getConfiguration();
        // A work queue allows no other start.
        DeliverPolicy start =
                present.getRetentionPolicy() == RetentionPolicy.WorkQueue ? DeliverPolicy.All : DeliverPolicy.New;
        ensure(
                names.events(),
                consumer(names.group(), queue).deliverPolicy(start).build(),
                queue.declare());
        if (queue.declare() && OWN.equals(present.getDescription())) {
            Set<String> subjects = new LinkedHashSet<>(present.getSubjects());
            subjects.remove(names.placeholder());
            boolean changed = subjects.addAll(queue.patterns());
            long limit = maxLength(queue, stream);
            if (changed || limit != present.getMaxMsgs()) {
                update(StreamConfiguration.builder(present).subjects(subjects).maxMessages(limit));
            }
        }
    }

    /** Groups share the stream, so one with no bound leaves another's in place. */
    private static long maxLength(QueueSpec queue, StreamInfo stream) {
        Integer wanted = queue.limits().maxLength();
        if (wanted != null && wanted >= stream.getStreamState().getMsgCount()) {
            return wanted;
        }
        if (wanted != null) {
            LOG.log(
                    Level.WARNING,
                    "The max-length of " + wanted + " for '" + queue.pattern()
                            + "' is not applied until a later start, since NATS would evict the events beyond it");
        }
        return stream.getConfiguration().getMaxMsgs();
    }

    private void retain(Names.Store store, QueueSpec queue) {
        Duration age = requireNonNullElse(queue.limits().deadLetterRetention(), Duration.ZERO);
        StreamConfiguration present = ensure(stream(store).maxAge(age)).getConfiguration();
        if (!present.getMaxAge().equals(age)) {
            // The duplicate window may not exceed the age. At zero, the server picks one that fits.
            update(StreamConfiguration.builder(present).maxAge(age).duplicateWindow(0));
        }
    }

    private StreamConfiguration.Builder stream(Names.Store store) {
        return stream(store.stream(), store.captures());
    }

    private StreamConfiguration.Builder stream(String name, String subject) {
        return StreamConfiguration.builder()
                .name(name)
                .description(OWN)
                .subjects(subject)
                .replicas(replicas)
                .discardPolicy(DiscardPolicy.New);
    }

    private Optional<StreamInfo> find(String stream) {
        return lookUp("the stream '" + stream + "' (is JetStream enabled?)", "STREAM.INFO." + stream, StreamInfo::new);
    }

    /**
     * Repeats an unanswered look-up, since recovery often begins during an election and would otherwise wait out a
     * timeout.
     */
    private <T extends ApiResponse<T>> Optional<T> lookUp(String which, String call, Function<Message, T> parse) {
        String what = "look up " + which;
        Message answer = ServerCalls.retryUntilAnswered(what, () -> client.ask("$JS.API." + call, ""));
        return ApiErrors.ifFound(what, () -> parse.apply(answer).throwOnHasError());
    }

    private StreamInfo ensure(StreamConfiguration.Builder builder) {
        StreamConfiguration wanted = builder.build();
        return find(wanted.getName())
                .orElseGet(() -> ServerCalls.call("create the stream '" + wanted.getName() + "'", () -> {
                    try {
                        return api().addStream(wanted);
                    } catch (JetStreamApiException e) {
                        if (e.getApiErrorCode() == ApiErrors.STREAM_EXISTS) {
                            return api().getStreamInfo(wanted.getName());
                        }
                        throw e;
                    }
                }));
    }

    private void update(StreamConfiguration.Builder builder) {
        StreamConfiguration wanted = builder.build();
        ServerCalls.call("update the stream '" + wanted.getName() + "'", () -> api().updateStream(wanted));
    }

    /** Waiting retries count as unacknowledged, so any bound on those would let them stall the queue. */
    private static ConsumerConfiguration.Builder consumer(String name, QueueSpec queue) {
        return ConsumerConfiguration.builder()
                .durable(name)
                .ackPolicy(AckPolicy.Explicit)
                .ackWait(queue.lease())
                .maxAckPending(Integer.MAX_VALUE);
    }

    private void ensure(String stream, ConsumerConfiguration wanted, boolean mayUpdate) {
        String name = requireNonNull(wanted.getDurable());
        String which = "the consumer '" + name + "' of the stream '" + stream + "'";
        ConsumerConfiguration present = lookUp(which, "CONSUMER.INFO." + stream + "." + name, ConsumerInfo::new)
                .orElseGet(() -> ServerCalls.call("create " + which, () -> api().addOrUpdateConsumer(stream, wanted)))
                .getConsumerConfiguration();
        Duration lease = requireNonNull(wanted.getAckWait());
        if (present.getDeliverSubject() != null || present.getAckPolicy() != AckPolicy.Explicit) {
            throw new MessagingException("Waybill needs " + which + " to pull, with explicit acknowledgements");
        }
        if (mayUpdate && !lease.equals(present.getAckWait())) {
            ConsumerConfiguration updated =
                    ConsumerConfiguration.builder(present).ackWait(lease).build();
            ServerCalls.call("update " + which, () -> api().addOrUpdateConsumer(stream, updated));
        } else if (lease.compareTo(present.getAckWait()) > 0) {
            throw new MessagingException("The lease of " + lease + " exceeds the ack_wait of " + which + ", "
                    + present.getAckWait() + "; lower the one or raise the other");
        }
    }
}
