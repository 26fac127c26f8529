package dev.waybill.examples.billing.handlers;

import dev.waybill.examples.billing.security.ApiKey;
import dev.waybill.examples.prices.PricesGrpc;
import dev.waybill.examples.prices.QuoteRequest;
import dev.waybill.grpc.GrpcClient;
import io.grpc.Metadata;
import io.grpc.stub.MetadataUtils;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;

/** Asks the orders service for prices, over gRPC. Each call has the configured deadline. */
@Dependent
class RemotePriceList implements PriceList {
    private final PricesGrpc.PricesBlockingStub prices;

    @Inject
    RemotePriceList(@GrpcClient("prices") PricesGrpc.PricesBlockingStub prices, ApiKey key) {
        Metadata headers = new Metadata();
        headers.put(Metadata.Key.of("x-api-key", Metadata.ASCII_STRING_MARSHALLER), key.value());
        this.prices = prices.withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers));
    }

    @Override
    public long centsFor(String sku) {
        return prices.quote(QuoteRequest.newBuilder().setSku(sku).build()).getCents();
    }
}
