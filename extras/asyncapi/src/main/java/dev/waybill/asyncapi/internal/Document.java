package dev.waybill.asyncapi.internal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waybill.internal.cdi.AddOn;
import dev.waybill.internal.plan.ClientPlan;
import dev.waybill.internal.plan.Plan;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.plan.TransportPlan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;

/** Lays out servers, channels and operations: one channel for each topic or other pattern, and one message for each contract. */
final class Document {
    private final AddOn.Context context;
    private final Plan plan;
    private final Schemas schemas;
    private final Messages messages;
    private final ObjectNode root = JsonNodeFactory.instance.objectNode();

    Document(AddOn.Context context) {
        this.context = context;
        plan = context.engine().get().plan();
        schemas = new Schemas(context.codecs().get().mapper());
        messages = new Messages(schemas);
    }

    ObjectNode write(String title, String version) {
        root.put("asyncapi", "3.0.0");
        root.putObject("info").put("title", title).put("version", version);
        for (TransportPlan transport : plan.transports()) {
            root.withObjectProperty("servers").set(transport.name(), Servers.describe(transport, context.settings()));
        }
        Use.all(context.contracts()).stream()
                .collect(Collectors.groupingBy(Use::contract, LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(this::addContract);
        root.putObject("components").set("schemas", schemas.definitions());
        return root;
    }

    private void addContract(List<Use> uses) {
        Use first = uses.get(0);
        String pattern = first.contract().pattern();
        ClientPlan client = plan.clients().get(pattern);
        String destination = first.operation().destination();
        ObjectNode channel = channel(destination).put("address", client == null ? destination : client.routingKey());
        ObjectNode message = messages.of(uses, context.codecs().get()::isKeyed);
        if (client != null && client.cloudEvents() != null && uses.stream().anyMatch(use -> !use.receives())) {
            CloudEvents.describe(message, first.contract().content(), client.cloudEvents());
        }
        channel.withObjectProperty("messages").set(first.messageInChannel(), message);
        for (Use use : uses) {
            transportOf(use)
                    .ifPresent(transport ->
                            addOnce(channel.withArrayProperty("servers"), reference("servers", transport.name())));
            ObjectNode operation = root.withObjectProperty("operations")
                    .putObject(
                            use.action() + "." + pattern + "." + use.message() + (use.broadcast() ? ".broadcast" : ""));
            if (use.broadcast()) {
                operation.put("x-waybill-broadcast", true);
            }
            if (use.receives()
                    && queueOf(use)
                            .filter(queue -> queue.sharing() == QueuePlan.Sharing.ORDERED)
                            .isPresent()) {
                operation.put("x-waybill-ordered", true);
            }
            operation.put("action", use.action()).set("channel", reference("channels", destination));
            operation.putArray("messages").add(reference("channels", destination, "messages", use.messageInChannel()));
            if (use.operation().request()) {
                addReply(operation.putObject("reply"), first);
            }
        }
    }

    /** Each caller has an address of its own, so the channel has none. No pattern holds a colon. */
    private void addReply(ObjectNode reply, Use request) {
        String name = request.contract().pattern() + ":reply";
        ObjectNode replies = channel(name).putNull("address").withObjectProperty("messages");
        replies.set(request.message(), messages.reply(request.operation()));
        replies.set("error", Messages.error());
        reply.set("channel", reference("channels", name));
        reply.putArray("messages")
                .add(reference("channels", name, "messages", request.message()))
                .add(reference("channels", name, "messages", "error"));
    }

    private Optional<TransportPlan> transportOf(Use use) {
        String pattern = use.contract().pattern();
        return use.receives()
                ? queueOf(use).map(QueuePlan::transport)
                : Optional.ofNullable(plan.clients().get(pattern)).map(ClientPlan::transport);
    }

    private Optional<QueuePlan> queueOf(Use handler) {
        return plan.queues().stream()
                .filter(queue -> queue.isBroadcast() == handler.broadcast()
                        && queue.spec().patterns().contains(handler.operation().destination()))
                .findFirst();
    }

    private ObjectNode channel(String name) {
        return root.withObjectProperty("channels").withObjectProperty(name);
    }

    private ObjectNode reference(String... path) {
        return root.objectNode().put("$ref", "#/" + String.join("/", path));
    }

    private static void addOnce(ArrayNode list, ObjectNode item) {
        if (StreamSupport.stream(list.spliterator(), false).noneMatch(item::equals)) {
            list.add(item);
        }
    }
}
