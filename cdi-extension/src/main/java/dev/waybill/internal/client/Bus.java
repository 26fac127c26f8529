package dev.waybill.internal.client;

import static java.util.Objects.requireNonNull;

import dev.waybill.Headers;
import dev.waybill.InvalidMessageException;
import dev.waybill.MessageBus;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.codec.Codecs;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.contract.ClientMethod;
import dev.waybill.internal.contract.Contract;
import dev.waybill.internal.contract.Names;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.contract.Result;
import dev.waybill.internal.plan.BusPlan;
import dev.waybill.internal.plan.ClientPlan;
import dev.waybill.internal.plan.Plan;
import dev.waybill.internal.plan.TransportPlan;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Treats each call as one of a client method that is made up for it. So it keeps nothing for a pattern: only a sender for each
 * set of keys, and a codec for each type.
 */
final class Bus implements MessageBus {
    /** What names the bus wherever a client's method is named. */
    private static final Method METHOD = Stream.of(MessageBus.class.getMethods())
            .filter(method -> method.getName().equals("to"))
            .findFirst()
            .orElseThrow();

    private record CodecKey(String content, Type type, boolean reads) {}

    private final Plan plan;
    private final Map<String, PatternSender> ofClients;
    private final Function<ClientPlan, Optional<PatternSender>> newSender;
    private final Codecs codecs;
    private final Clients.Context context;
    /** By the name that their keys are under. */
    private final Map<String, Optional<PatternSender>> senders = new ConcurrentHashMap<>();

    private final Map<CodecKey, Codec> known = new ConcurrentHashMap<>();

    Bus(
            Plan plan,
            Map<String, PatternSender> ofClients,
            Function<ClientPlan, Optional<PatternSender>> newSender,
            Codecs codecs,
            Clients.Context context) {
        this.plan = plan;
        this.ofClients = ofClients;
        this.newSender = newSender;
        this.codecs = codecs;
        this.context = context;
    }

    @Override
    public Message to(String pattern) {
        checkName(pattern);
        return new BusMessage(
                this,
                new Contract(pattern, 1, ContentTypes.JSON),
                plan.topics().get(pattern),
                Headers.empty(),
                false,
                null,
                null);
    }

    static void checkName(String name) {
        Names.checkPattern(requireNonNull(name, "The pattern or topic is null")).ifPresent(problem -> {
            throw new InvalidMessageException(problem);
        });
        if (name.startsWith(Names.CONTROL)) {
            throw new InvalidMessageException("'" + name + "' is a pattern of Waybill's own; choose another");
        }
    }

    /** Returns what a client method with this result would. {@code reply} is null for an event. */
    @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the stage.
    @Nullable
    Object send(BusMessage message, @Nullable Object payload, @Nullable Type reply, boolean staged) {
        Contract contract = message.contract();
        PatternSender sender = senderOf(contract.pattern(), message.topic());
        MethodInvoker invoker;
        try {
            check(message, reply != null, sender);
            Result result = reply == null ? new Result(false, false, null) : Result.of(reply, refusal(contract));
            Operation operation = new Operation(
                    MessageBus.class,
                    METHOD,
                    contract,
                    message.topic(),
                    reply != null,
                    new Result(staged, result.optional(), result.value()),
                    List.of());
            ClientMethod method = new ClientMethod(
                    operation,
                    0,
                    message.headers().asMap().isEmpty() ? -1 : 1,
                    message.keyed() ? 2 : -1,
                    message.delay() == null ? -1 : 3);
            Type value = result.value();
            invoker = new MethodInvoker(
                    new ClientRoute(
                            method,
                            codec(contract, typeOf(payload), false),
                            value == null ? null : codec(contract, value, true)),
                    sender,
                    context);
        } catch (RuntimeException e) {
            if (!staged) {
                throw e;
            }
            if (reply == null) {
                sender.failTransaction(e);
            }
            return CompletableFuture.failedFuture(e);
        }
        return invoker.invoke(
                new @Nullable Object[] {payload, message.headers(), message.orderingKey(), message.delay()});
    }

    private PatternSender senderOf(String pattern, @Nullable String topic) {
        PatternSender client = ofClients.get(pattern);
        if (client != null) {
            return client.renamed(pattern, topic);
        }
        BusPlan bus = plan.bus();
        if (bus == null) {
            throw new MessagingException(
                    "The MessageBus needs an outbox, which is started only for an application that injects it; use @Inject");
        }
        ClientPlan keys = bus.of(pattern, topic);
        return senders.computeIfAbsent(keys.pattern(), first -> newSender.apply(keys))
                .orElseThrow(
                        () -> new MessagingException("'" + pattern + "' has no transport; set waybill.transport.url"))
                .renamed(pattern, topic);
    }

    /** What deployment checks of a client. */
    private static void check(BusMessage message, boolean request, PatternSender sender) {
        String pattern = message.contract().pattern();
        if (request && (message.keyed() || message.delay() != null || message.topic() != null)) {
            throw new InvalidMessageException("'" + pattern
                    + "' is sent as a request, which can have no key, delay or topic; remove it, or publish an event");
        }
        TransportPlan transport = sender.connection().plan();
        if (message.delay() != null && !transport.capabilities().redelivery()) {
            throw new TransportUnsupportedException("The " + transport + " cannot keep '" + pattern
                    + "' until its delay ends; use a durable transport");
        }
    }

    private Codec codec(Contract contract, Type type, boolean reads) {
        return known.computeIfAbsent(
                new CodecKey(contract.content(), type, reads),
                key -> requireNonNull(codecs.codec(key.content(), type, reads, refusal(contract))));
    }

    /** The classes behind collections and enum constants are no payload types themselves. */
    private static Type typeOf(@Nullable Object payload) {
        if (payload == null) {
            throw new InvalidMessageException("The payload is null");
        }
        if (payload instanceof Map<?, ?> || payload instanceof Collection<?>) {
            return Object.class;
        }
        return payload instanceof Enum<?> constant ? constant.getDeclaringClass() : payload.getClass();
    }

    private static Consumer<String> refusal(Contract contract) {
        return problem -> {
            throw new InvalidMessageException("The call to '" + contract.pattern() + "' " + problem);
        };
    }
}
