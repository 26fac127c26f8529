package dev.waybill.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.Headers;
import dev.waybill.MessagingException;
import dev.waybill.ReplyException;
import dev.waybill.internal.memory.MemoryBroker;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Capabilities;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.Feature;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportFactory;
import dev.waybill.spi.TransportSettings;
import dev.waybill.spi.Wire;
import dev.waybill.spi.WireMessage;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The in-memory transport, with a record of what is sent, and stubs in front of its request queues. */
final class Wiretap implements TransportFactory {
    /** A stub's answer. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Reply(Headers headers, byte[] body) implements WireMessage {
        @Override
        public @Nullable String header(String name) {
            return headers.header(name);
        }
    }

    private final MemoryBroker broker;
    private final Timekeeper time;
    private final Queue<Outgoing> sent = new ConcurrentLinkedQueue<>();
    private final AtomicLong sends = new AtomicLong();
    private final Map<String, Function<Outgoing, Reply>> stubs = new ConcurrentHashMap<>();

    Wiretap(MemoryBroker broker, Timekeeper time) {
        this.broker = broker;
        this.time = time;
    }

    void stub(String pattern, Function<Outgoing, Reply> answer) {
        stubs.put(pattern, answer);
    }

    Stream<Outgoing> sent(String pattern) {
        return sent.stream().filter(message -> patternOf(message).equals(pattern));
    }

    static String patternOf(Outgoing message) {
        return message.headers().getOrDefault(Wire.PATTERN, message.pattern());
    }

    /** Rises after each message has reached its queues. */
    long sends() {
        return sends.get();
    }

    @Override
    public String type() {
        return "memory";
    }

    @Override
    public List<String> urlPrefixes() {
        return List.of("memory:");
    }

    @Override
    public Capabilities capabilities() {
        return new Capabilities(true, true, true);
    }

    @Override
    public Set<Feature> features() {
        return EnumSet.allOf(Feature.class);
    }

    @Override
    public Supplier<Transport> configure(TransportSettings settings) {
        return () -> new Tapped(broker.connection(time));
    }

    private final class Tapped implements Transport {
        private final Transport memory;
        private volatile @Nullable Listener caller;

        Tapped(Transport memory) {
            this.memory = memory;
        }

        @Override
        public void open(Listener listener) {
            caller = listener;
            memory.open(listener);
        }

        @Override
        public void send(List<Outgoing> batch) {
            for (Outgoing message : batch) {
                if (message.kind() != Outgoing.Kind.REPLY) {
                    sent.add(message);
                }
                Function<Outgoing, Reply> stub =
                        message.kind() == Outgoing.Kind.REQUEST ? stubs.get(message.pattern()) : null;
                if (stub == null) {
                    memory.send(List.of(message));
                } else {
                    answer(message, stub);
                }
                sends.incrementAndGet();
            }
        }

        private void answer(Outgoing request, Function<Outgoing, Reply> stub) {
            try {
                requireNonNull(caller).reply(request.id(), stub.apply(request));
            } catch (ReplyException e) {
                requireNonNull(caller)
                        .reply(
                                request.id(),
                                new Reply(
                                        Headers.of(Wire.ERROR_CODE, e.code()),
                                        requireNonNullElse(e.getMessage(), "").getBytes(UTF_8)));
            } catch (MessagingException e) {
                request.fail(e);
            } catch (RuntimeException | AssertionError e) {
                request.fail(new MessagingException("The stub of '" + request.pattern() + "' failed: " + e, e));
            }
        }

        @Override
        public boolean sendsInline() {
            return true;
        }

        @Override
        public void declare(QueueSpec queue) {
            memory.declare(queue);
        }

        @Override
        public Source source(QueueSpec queue) {
            return memory.source(queue);
        }

        @Override
        public @Nullable ExclusiveSource tryOwn(QueueSpec queue, String owner) {
            return memory.tryOwn(queue, owner);
        }

        @Override
        public Source listen(QueueSpec queue) {
            return memory.listen(queue);
        }

        @Override
        public OptionalLong backlog(QueueSpec queue) {
            return memory.backlog(queue);
        }

        @Override
        public boolean exists(QueueSpec queue) {
            return memory.exists(queue);
        }

        @Override
        public DeadLetterStore deadLetters(QueueSpec queue) {
            return memory.deadLetters(queue);
        }

        @Override
        public void retire(String group, String pattern) {
            memory.retire(group, pattern);
        }

        @Override
        public void close(Duration grace) {
            memory.close(grace);
        }
    }
}
