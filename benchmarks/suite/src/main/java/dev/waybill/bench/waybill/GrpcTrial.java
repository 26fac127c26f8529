package dev.waybill.bench.waybill;

import dev.waybill.bench.measure.Callers;
import dev.waybill.examples.prices.Price;
import dev.waybill.examples.prices.PricesGrpc;
import dev.waybill.examples.prices.QuoteRequest;
import dev.waybill.grpc.GrpcClient;
import dev.waybill.grpc.GrpcService;
import dev.waybill.grpc.internal.GrpcExtension;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Loopback;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Unary calls over loopback, through Waybill or on grpc-java alone. Both have a deadline on every call. */
public final class GrpcTrial {
    private static final int DEADLINE_SECONDS = 30;

    private GrpcTrial() {}

    /** Answers with the number that it was asked for. */
    @GrpcService
    public static class Echo extends PricesGrpc.PricesImplBase {
        @Override
        public void quote(QuoteRequest request, StreamObserver<Price> answer) {
            answer.onNext(Price.newBuilder()
                    .setCents(Long.parseLong(request.getSku()))
                    .build());
            answer.onCompleted();
        }
    }

    /** Holds the injected stub. */
    @Dependent
    public static class Caller {
        @Inject
        @GrpcClient("echo")
        PricesGrpc.PricesBlockingStub stub;
    }

    public static void main(String[] arguments) throws Exception {
        int port = Loopback.freePort();
        Supplier<PricesGrpc.PricesBlockingStub> stubs = arguments[0].equals("bare") ? bare(port) : waybill(port);
        Callers.time(seq -> Callers.check(seq, (int) stubs.get()
                .quote(QuoteRequest.newBuilder().setSku(Integer.toString(seq)).build())
                .getCents()));
    }

    private static Supplier<PricesGrpc.PricesBlockingStub> waybill(int port) {
        Caller caller = Application.of(Echo.class, Caller.class)
                .extension(GrpcExtension::new)
                .config("waybill.grpc.server.host", Loopback.HOST)
                .config("waybill.grpc.server.port", port)
                .config("waybill.grpc.server.plaintext", true)
                .config("waybill.grpc.client.echo.target", Loopback.HOST + ":" + port)
                .config("waybill.grpc.client.echo.plaintext", true)
                .config("waybill.grpc.client.echo.deadline", DEADLINE_SECONDS + "s")
                .start()
                .get(Caller.class);
        return () -> caller.stub;
    }

    private static Supplier<PricesGrpc.PricesBlockingStub> bare(int port) throws IOException {
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .addService(new Echo())
                .build()
                .start();
        var stub = PricesGrpc.newBlockingStub(
                Grpc.newChannelBuilderForAddress(Loopback.HOST, port, InsecureChannelCredentials.create())
                        .build());
        return () -> stub.withDeadlineAfter(DEADLINE_SECONDS, TimeUnit.SECONDS);
    }
}
