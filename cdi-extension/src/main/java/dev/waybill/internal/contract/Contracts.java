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
 * @param injected the client interfaces that some injection point asks for
 */
public record Contracts(List<HandlerMethod> handlers, List<ClientMethod> clients, Set<Class<?>> injected) {
    /** The checks that need more than one method. */
    public void check(Problems problems) {
        Map<Contract, List<String>> handlersByContract = new HashMap<>();
        for (HandlerMethod handler : handlers) {
            handlersByContract
                    .computeIfAbsent(handler.contract(), contract -> new ArrayList<>())
                    .add(handler.operation().name());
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

    private Map<String, String> firstNames(boolean request) {
        return Stream.concat(
                        handlers.stream().map(HandlerMethod::operation),
                        clients.stream().map(ClientMethod::operation))
                .filter(operation -> operation.request() == request)
                .collect(Collectors.toMap(Operation::pattern, Operation::name, (a, b) -> a.compareTo(b) < 0 ? a : b));
    }
}
