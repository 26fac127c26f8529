package dev.waybill.examples.orders.grpc;

import dev.waybill.examples.orders.security.ApiKey;
import dev.waybill.examples.orders.store.Warehouse;
import dev.waybill.examples.prices.Price;
import dev.waybill.examples.prices.PricesGrpc;
import dev.waybill.examples.prices.QuoteRequest;
import dev.waybill.grpc.GrpcCall;
import dev.waybill.grpc.GrpcService;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import jakarta.inject.Inject;

/** Says what a product costs, to callers with the API key that also guards HTTP and messages. */
@GrpcService
public class PriceService extends PricesGrpc.PricesImplBase {
    private static final long CENTS_EACH = 1990;

    @Inject
    GrpcCall call;

    @Inject
    ApiKey apiKey;

    @Inject
    Warehouse warehouse;

    @Override
    public void quote(QuoteRequest request, StreamObserver<Price> answer) {
        if (!apiKey.isCarriedBy(call)) {
            throw Status.UNAUTHENTICATED
                    .withDescription("The header x-api-key is missing or wrong")
                    .asRuntimeException();
        }
        if (!warehouse.sells(request.getSku())) {
            throw Status.NOT_FOUND
                    .withDescription("That is not in the catalogue")
                    .asRuntimeException();
        }
        answer.onNext(Price.newBuilder().setCents(CENTS_EACH).build());
        answer.onCompleted();
    }
}
