package dev.waybill.nats;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Text;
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
import io.nats.client.api.StreamInfoOptions;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** Creates, updates and removes the streams and consumers of event queues. */
final class Topology {
    private static final Logger LOG = System.getLogger(Topology.class.getName());
    /** The description that tells a stream of Waybill's from an adopted one. */
    private static final String OWN = "Made by Waybill";

    private static final Duration UNUSED_CONSUMER_LIFE = Duration.ofSeconds(60);

    private final NatsClient client;
    private final int replicas;
    private final long streamBytes;

    /** {@code streamBytes} is 0 if new streams get a size only where the account demands one. */
    Topology(NatsClient client, int replicas, long streamBytes) {
        this.streamBytes = streamBytes;
        this.client = client;
        this.replicas = replicas;
    }

    JetStreamManagement api() {
        JetStreamOptions options = JetStreamOptions.builder()
                .prefix(client.api())
                .requestTimeout(ServerCalls.TIMEOUT.dividedBy(2))
                .build();
        return ServerCalls.call("reach JetStream", () -> client.connection().jetStreamManagement(options));
    }

    void declare(QueueSpec queue) {
        Names names = Names.of(queue);
        declareDead(queue);
        find(names.bodies().stream()).ifPresent(present -> declareBodies(queue));
        ensure(stream(names.attempts()).maxMessagesPerSubject(1));
        declareEvents(queue, names, consumer(names.group(), queue), queue.declare());
    }

    /** Returns the name of a new consumer that lasts as long as it is pulled from. */
    String declareListener(QueueSpec queue) {
        String name = queue.group() + "~live~" + UUID.randomUUID();
        declareEvents(queue, Names.of(queue), consumer(name, queue).inactiveThreshold(UNUSED_CONSUMER_LIFE), false);
        return name;
    }

    void declareOwners(Names names) {
        ensure(stream(names.owners()).maxMessagesPerSubject(1));
    }

    void declareDelays(Names names) {
        ensure(stream(names.delays()).retentionPolicy(RetentionPolicy.WorkQueue));
    }

    /** Returns the name of the consumer of the delayed events that are looked at in this second. */
    String declareMover(QueueSpec queue, long second) {
        Names names = Names.of(queue);
        String name = names.queue() + "~" + second;
        ensure(
                names.delays().stream(),
                consumer(name, queue)
                        .ackWait(ServerCalls.TIMEOUT)
                        .filterSubject(names.delays().subject() + second)
                        .inactiveThreshold(UNUSED_CONSUMER_LIFE)
                        .build(),
                false);
        return name;
    }

    /** The places between a stream's first and last event that hold none. */
    List<Long> removedFrom(String stream) {
        return ServerCalls.call(
                "look up " + stream,
                () -> api().getStreamInfo(stream, StreamInfoOptions.deletedDetails())
                        .getStreamState()
                        .getDeleted());
    }

    boolean exists(Names names) {
        return findConsumer(names.events(), names.group()).isPresent();
    }

    ConsumerInfo consumerOf(Names names) {
        return findConsumer(names.events(), names.group())
                .orElseThrow(() -> new TransportUnavailableException(
                        "NATS no longer has " + describe(names.events(), names.group())));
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

    /** Why the group's consumer keeps back events that it has, if it does. An empty pull does not say. */
    Optional<String> whyHeldBack(Names names) {
        return findConsumer(names.events(), names.group()).flatMap(info -> {
            String which = describe(names.events(), names.group());
            long bound = info.getConsumerConfiguration().getMaxAckPending();
            if (info.getPaused() && info.getNumPending() + info.getNumAckPending() > 0) {
                return Optional.of("Events wait, but " + which + " is paused");
            }
            return info.getNumPending() > 0 && bound > 0 && info.getNumAckPending() >= bound
                    ? Optional.of("Events wait, but unsettled ones fill the max_ack_pending of " + which + ", " + bound)
                    : Optional.empty();
        });
    }

    void retire(Names names) {
        String what = "retire " + names.queue() + " of " + names.group();
        ApiErrors.ifFound(what, () -> api().deleteConsumer(names.events(), names.group()));
        find(names.events()).ifPresent(stream -> closeIfUnread(names, stream));
        ApiErrors.ifFound(what, () -> api().deleteConsumer(names.replays().stream(), names.queue()));
        for (Names.Store shared : List.of(names.replays(), names.attempts(), names.delays(), names.owners())) {
            ApiErrors.ifFound(
                    what, () -> api().purgeStream(shared.stream(), PurgeOptions.subject(shared.subject() + ">")));
        }
        for (Names.Store own : List.of(names.dead(), names.bodies())) {
            ApiErrors.ifFound(what, () -> api().deleteStream(own.stream()));
        }
    }

    /**
     * With no consumer left, the stream would confirm events and drop them, so it gives up its subjects. It is not
     * deleted, since a group that starts at this moment would lose its events with it.
     */
    private void closeIfUnread(Names names, StreamInfo stream) {
        StreamConfiguration present = stream.getConfiguration();
        if (stream.getStreamState().getConsumerCount() == 0) {
            update(StreamConfiguration.builder(present).subjects(names.placeholder()));
            if (find(names.events())
                    .filter(now -> now.getStreamState().getConsumerCount() > 0)
                    .isPresent()) {
                update(StreamConfiguration.builder(present));
            }
        }
    }

    /** A new stream gets its subjects last, since until it has a consumer it would confirm events and drop them. */
    private void declareEvents(
            QueueSpec queue, Names names, ConsumerConfiguration.Builder consumer, boolean mayUpdate) {
        StreamInfo stream = queue.declare()
                ? ensure(stream(names.events(), names.placeholder()).retentionPolicy(RetentionPolicy.Interest))
                : find(names.events())
                        .orElseThrow(() -> new MessagingException("The stream '" + names.events()
                                + "' does not exist, and declare is false; create it, or correct the address"));
        StreamConfiguration present = stream.getConfiguration();
        // A work queue allows no other start.
        DeliverPolicy start =
                present.getRetentionPolicy() == RetentionPolicy.WorkQueue ? DeliverPolicy.All : DeliverPolicy.New;
        ensure(names.events(), consumer.deliverPolicy(start).build(), mayUpdate);
        if (queue.declare() && OWN.equals(present.getDescription())) {
            // Retiring another group may have taken the subjects before the consumer was there.
            stream = find(names.events()).orElse(stream);
            present = stream.getConfiguration();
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
        return lookUp(
                "the stream '" + stream + "' (is JetStream enabled? Through a leaf node, set the key domain)",
                "STREAM.INFO." + stream,
                StreamInfo::new);
    }

    /**
     * Repeats an unanswered look-up, since recovery often begins during an election and would otherwise wait out a
     * timeout.
     */
    private <T extends ApiResponse<T>> Optional<T> lookUp(String which, String call, Function<Message, T> parse) {
        String what = "look up " + which;
        Message answer = ServerCalls.retryUntilAnswered(what, () -> client.ask(client.api() + call, ""));
        return ApiErrors.ifFound(what, () -> parse.apply(answer).throwOnHasError());
    }

    private StreamInfo ensure(StreamConfiguration.Builder builder) {
        StreamConfiguration wanted = builder.build();
        return find(wanted.getName())
                .orElseGet(() -> ServerCalls.call("create the stream '" + wanted.getName() + "'", () -> {
                    try {
                        return create(wanted);
                    } catch (JetStreamApiException e) {
                        if (e.getApiErrorCode() == ApiErrors.STREAM_EXISTS) {
                            return api().getStreamInfo(wanted.getName());
                        }
                        throw e;
                    }
                }));
    }

    private StreamInfo create(StreamConfiguration wanted) throws IOException, JetStreamApiException {
        try {
            return create(wanted, streamBytes > 0 ? streamBytes : -1);
        } catch (JetStreamApiException e) {
            if (e.getApiErrorCode() != ApiErrors.SIZE_REQUIRED) {
                throw e;
            }
        }
        long least = 2 * client.maxPayload();
        // The server may have less storage than the account is allowed, and says so only by refusing.
        for (long size = StreamSizes.fitting(api().getAccountStatistics(), replicas, least);
                ;
                size = Math.max(least, size / 16)) {
            try {
                StreamInfo made = create(wanted, size);
                LOG.log(
                        Level.INFO,
                        "The NATS account demands a size for each stream, so '" + wanted.getName() + "' holds " + size
                                + " bytes; the key stream-size-mib chooses another for new streams");
                return made;
            } catch (JetStreamApiException e) {
                if (!ApiErrors.cannotReserve(e) || size <= least) {
                    throw e;
                }
            }
        }
    }

    private StreamInfo create(StreamConfiguration wanted, long bytes) throws IOException, JetStreamApiException {
        return api().addStream(
                        StreamConfiguration.builder(wanted).maxBytes(bytes).build());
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

    /** Takes the highest bound on unacknowledged events that the server and the account allow. */
    private ConsumerInfo create(String stream, ConsumerConfiguration wanted) throws IOException, JetStreamApiException {
        try {
            return api().addOrUpdateConsumer(stream, wanted);
        } catch (JetStreamApiException e) {
            long limit = ApiErrors.limitIn(e.getErrorDescription()).orElse(Long.MAX_VALUE);
            if (e.getApiErrorCode() != ApiErrors.ACK_PENDING_TOO_HIGH || limit >= wanted.getMaxAckPending()) {
                throw e;
            }
            return create(
                    stream,
                    ConsumerConfiguration.builder(wanted).maxAckPending(limit).build());
        }
    }

    private Optional<ConsumerInfo> findConsumer(String stream, String name) {
        return lookUp(describe(stream, name), "CONSUMER.INFO." + stream + "." + name, ConsumerInfo::new);
    }

    private static String describe(String stream, String consumer) {
        return "the consumer '" + consumer + "' of the stream '" + stream + "'";
    }

    private void ensure(String stream, ConsumerConfiguration wanted, boolean mayUpdate) {
        String name = requireNonNull(wanted.getDurable());
        String which = describe(stream, name);
        ConsumerInfo info = findConsumer(stream, name)
                .orElseGet(() -> ServerCalls.call("create " + which, () -> create(stream, wanted)));
        ConsumerConfiguration present = info.getConsumerConfiguration();
        Duration lease = requireNonNull(wanted.getAckWait());
        if (present.getDeliverSubject() != null || present.getAckPolicy() != AckPolicy.Explicit) {
            throw new MessagingException("Waybill needs " + which + " to pull, with explicit acknowledgements");
        }
        // The server would give up on an event that is not yet a dead letter, or hand it over with no body.
        if (present.getMaxDeliver() > 0 || present.isHeadersOnly()) {
            throw new MessagingException("Waybill needs " + which + " to have neither max_deliver nor headers_only");
        }
        boolean inUse = info.getNumWaiting() > 0 || info.getNumAckPending() > 0;
        if (mayUpdate && inUse && lease.compareTo(present.getAckWait()) < 0) {
            // Replicas with the longer lease would renew too late, and their running events would run again.
            LOG.log(
                    Level.INFO,
                    "The ack_wait of " + which + " stays " + Text.of(requireNonNull(present.getAckWait()))
                            + " until a start finds it unused, although the lease is " + Text.of(lease));
        } else if (mayUpdate && !lease.equals(present.getAckWait())) {
            ConsumerConfiguration updated =
                    ConsumerConfiguration.builder(present).ackWait(lease).build();
            ServerCalls.call("update " + which, () -> api().addOrUpdateConsumer(stream, updated));
        } else if (lease.compareTo(present.getAckWait()) > 0) {
            throw new MessagingException("The lease of " + lease + " exceeds the ack_wait of " + which + ", "
                    + present.getAckWait() + "; lower the one or raise the other");
        }
    }
}
