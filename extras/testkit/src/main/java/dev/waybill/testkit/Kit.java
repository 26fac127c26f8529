package dev.waybill.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import dev.waybill.DeadLetters;
import dev.waybill.Headers;
import dev.waybill.internal.cdi.AddOn;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.consume.Rest;
import dev.waybill.internal.contract.Contract;
import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.memory.MemoryBroker;
import dev.waybill.internal.runtime.Engine;
import dev.waybill.internal.time.Deadline;
import dev.waybill.internal.time.ManualTime;
import dev.waybill.spi.Text;
import dev.waybill.spi.Wire;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One container's {@link TestBroker}. */
final class Kit implements TestBroker {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final long POLL_NANOS = 200_000;

    final ManualTime time = new ManualTime();
    private final MemoryBroker broker = new MemoryBroker();
    final Wiretap wiretap = new Wiretap(broker, time);
    private volatile AddOn.@Nullable Context context;

    void attach(AddOn.Context deployed) {
        context = deployed;
    }

    @Override
    public void send(String pattern, Object payload, Headers headers) {
        HandlerMethod handler = payloads().handlerFor(pattern, payload, Wire.number(headers.header(Wire.VERSION)));
        Contract contract = handler.contract();
        sendRaw(
                pattern,
                payloads().encode(contract, handler.payload(), payload),
                headers.with(
                                Wire.ID,
                                requireNonNullElse(
                                        headers.header(Wire.ID),
                                        UUID.randomUUID().toString()))
                        .with(Wire.PATTERN, pattern)
                        .with(Wire.VERSION, Integer.toString(contract.version()))
                        .with(Wire.CONTENT_TYPE, ContentTypes.mediaType(contract.content())));
    }

    @Override
    public void sendRaw(String pattern, byte[] body, Headers headers) {
        engine().queues().event(pattern).connection().open();
        String topic = engine().plan().topics().getOrDefault(pattern, pattern);
        // On a topic, no sender can do without the pattern's header.
        boolean unnamed = !topic.equals(pattern) && headers.header(Wire.PATTERN) == null;
        broker.publish(topic, (unnamed ? headers.with(Wire.PATTERN, pattern) : headers).asMap(), body);
    }

    @Override
    public void awaitQuiet() {
        Deadline deadline = Deadline.after(PATIENCE);
        while (!isQuiet()) {
            if (deadline.passed() || Thread.currentThread().isInterrupted()) {
                throw new AssertionError("Messages are still being handled after " + Text.of(PATIENCE)
                        + "; a handler is blocked, or handlers keep publishing to each other");
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    @Override
    public void advance(Duration by) {
        if (by.isNegative()) {
            throw new IllegalArgumentException("The clock cannot go back: " + by);
        }
        long target = time.nanoTime() + by.toNanos();
        awaitQuiet();
        while (time.nanoTime() < target) {
            long now = time.nanoTime();
            long next = engine().rest().stream()
                    .flatMap(List::stream)
                    .flatMapToLong(rest -> rest.until().stream())
                    .reduce(Math.min(target, broker.nextRetry(now)), Math::min);
            // Nothing runs meanwhile, so the timers of a year need not tick through each of its seconds.
            time.jump(Duration.ofNanos(Math.max(1, next - now)));
            time.advance(Duration.ZERO);
            broker.wakeReaders();
            awaitQuiet();
        }
    }

    @Override
    public <Q> void stub(String pattern, Class<Q> requestType, Function<? super Q, ? extends @Nullable Object> answer) {
        if (payloads().clientsOf(pattern).stream()
                .anyMatch(client -> !client.operation().request())) {
            throw new IllegalArgumentException("'" + pattern + "' is an event, and only requests have stubs");
        }
        wiretap.stub(pattern, request -> {
            Sent sent = new Sent(request, payloads());
            Object given = answer.apply(sent.payload(requestType));
            Object value = given instanceof Optional<?> maybe ? maybe.orElse(null) : given;
            Contract contract = sent.contract();
            // A bus declares no type for its reply.
            Type type = sent.client().isPresent()
                    ? sent.client().get().operation().result().value()
                    : value == null ? null : Object.class;
            return value == null || type == null
                    ? new Wiretap.Reply(Headers.empty(), new byte[0])
                    : new Wiretap.Reply(
                            Headers.of(Wire.CONTENT_TYPE, ContentTypes.mediaType(contract.content())),
                            payloads()
                                    .encode(
                                            contract,
                                            type == Object.class
                                                            && !contract.content()
                                                                    .equals(ContentTypes.JSON)
                                                    ? value.getClass()
                                                    : type,
                                            value));
        });
    }

    @Override
    public List<Published> published(String pattern) {
        var unused = payloads().clientsOf(pattern);
        return wiretap.sent(pattern)
                .<Published>map(message -> new Sent(message, payloads()))
                .toList();
    }

    @Override
    public List<DeadLetter> deadLetters(String pattern) {
        List<DeadLetter> all = new ArrayList<>();
        String cursor = null;
        do {
            DeadLetterPage page = engine().deadLetters().list(pattern, cursor, DeadLetters.MAX_PAGE_SIZE);
            all.addAll(page.letters());
            cursor = page.next();
        } while (cursor != null);
        return all;
    }

    /** The count shows a handler that published to a queue already looked at, and then ended. */
    private boolean isQuiet() {
        long sends = wiretap.sends();
        Optional<List<Rest>> rests = engine().rest();
        return rests.isPresent()
                && broker.isQuiet(
                        time.nanoTime(),
                        rests.get().stream().collect(Collectors.toMap(Rest::queue, Rest::leased, Integer::sum)),
                        rests.get().stream().filter(Rest::full).map(Rest::queue).collect(Collectors.toSet()))
                && engine().rest().equals(rests)
                && wiretap.sends() == sends;
    }

    private Engine engine() {
        return requireNonNull(context).engine().get();
    }

    private Payloads payloads() {
        return new Payloads(
                requireNonNull(context).contracts(),
                requireNonNull(context).codecs().get());
    }
}
