package dev.waybill.internal.control;

import dev.waybill.ContractInfo;
import dev.waybill.TransportInfo;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.plan.QueuePlan;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What an application has beside its active queues.
 *
 * @param queues the idle ones too
 */
public record Inventory(List<ReconnectingTransport> connections, List<QueuePlan> queues, List<Operation> clients) {
    List<TransportInfo> transports() {
        return connections.stream()
                .map(connection -> new TransportInfo(
                        connection.plan().name(),
                        connection.plan().type(),
                        connection.trouble().orElse(null)))
                .toList();
    }

    List<ContractInfo> contracts() {
        Stream<ContractInfo> handlers = queues.stream()
                .filter(queue -> !queue.former())
                .flatMap(queue -> queue.handlers().stream()
                        .map(handler -> describe(
                                handler.operation(),
                                queue.active() ? ContractInfo.Role.HANDLER : ContractInfo.Role.IDLE_HANDLER)));
        return Stream.concat(handlers, clients.stream().map(client -> describe(client, ContractInfo.Role.CLIENT)))
                .sorted(Comparator.comparing(ContractInfo::pattern)
                        .thenComparing(ContractInfo::version)
                        .thenComparing(ContractInfo::role)
                        .thenComparing(ContractInfo::method))
                .toList();
    }

    private static ContractInfo describe(Operation operation, ContractInfo.Role role) {
        return new ContractInfo(
                operation.pattern(),
                operation.contract().version(),
                operation.contract().content(),
                operation.destination(),
                operation.request(),
                role,
                operation.owner().getSimpleName() + "." + operation.method().getName());
    }
}
