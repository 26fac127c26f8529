package dev.waybill.internal.contract;

import dev.waybill.internal.report.Problems;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All handlers and clients of an application.
 *
 * @param injected the client interfaces that some injection point asks for, and likewise {@code MessageBus} and {@code Queues}
 */
public record Contracts(List<HandlerMethod> handlers, List<ClientMethod> clients, Set<Class<?>> injected) {
    /** The checks that need more than one method. */
    public void check(Problems problems) {
        checkDuplicates(false, problems);
        checkDuplicates(true, problems);
        checkTopics(problems);
        checkKinds(problems);
    }

    /** The topic of each pattern that has one. */
    public Map<String, String> topics() {
        Map<String, String> topics = new HashMap<>();
        operations()
                .filter(operation -> operation.topic() != null)
                .forEach(operation -> topics.putIfAbsent(operation.pattern(), operation.destination()));
        return topics;
    }

    private void checkDuplicates(boolean broadcast, Problems problems) {
        Map<Contract, List<String>> handlersByContract = new HashMap<>();
        for (HandlerMethod handler : handlers) {
            if (handler.isBroadcast() == broadcast) {
                handlersByContract
                        .computeIfAbsent(handler.contract(), contract -> new ArrayList<>())
                        .add(handler.operation().name());
            }
        }
        handlersByContract.forEach((contract, names) -> {
            if (names.size() > 1) {
                Collections.sort(names);
                problems.add(
                        names.get(0),
                        "duplicate contract '" + contract + "', also handled by "
                                + String.join(" and ", names.subList(1, names.size()))
                                + "; keep one, or give them different versions");
            }
        });
    }

    private void checkTopics(Problems problems) {
        Map<String, String> topics = topics();
        operations().filter(operation -> !operation.request()).forEach(operation -> {
            String topic = topics.getOrDefault(operation.pattern(), operation.pattern());
            if (!topic.equals(operation.destination())) {
                problems.add(
                        operation.name(),
                        "has " + (operation.topic() == null ? "no topic" : "the topic '" + operation.topic() + "'")
                                + ", but another method puts '" + operation.pattern() + "' on '" + topic
                                + "'; give a pattern one topic");
            } else if (!topic.equals(topics.getOrDefault(topic, topic))) {
                problems.add(
                        operation.name(),
                        "has the topic '" + topic + "', which is itself a pattern on '" + topics.get(topic)
                                + "'; rename one of them");
            }
        });
    }

    private void checkKinds(Problems problems) {
        Map<String, String> events = firstNames(false);
        firstNames(true).forEach((pattern, request) -> {
            if (events.containsKey(pattern)) {
                problems.add(
                        request,
                        "uses '" + pattern + "' as a request, but " + events.get(pattern)
                                + " uses it as an event; rename one of them");
            }
        });
    }

    private Stream<Operation> operations() {
        return Stream.concat(
                handlers.stream().map(HandlerMethod::operation),
                clients.stream().map(ClientMethod::operation));
    }

    /** For each pattern and topic, the first method that uses it. */
    private Map<String, String> firstNames(boolean request) {
        return operations()
                .filter(operation -> operation.request() == request)
                .flatMap(operation -> Stream.of(operation.pattern(), operation.destination())
                        .map(name -> Map.entry(name, operation.name())))
                .collect(
                        Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, (a, b) -> a.compareTo(b) < 0 ? a : b));
    }
}
