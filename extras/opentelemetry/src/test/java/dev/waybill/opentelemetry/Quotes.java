package dev.waybill.opentelemetry;

import com.google.protobuf.StringValue;
import dev.waybill.grpc.GrpcClient;
import dev.waybill.grpc.internal.GrpcExtension;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Loopback;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Calls a gRPC method that its own application serves. */
@ApplicationScoped
class Quotes {
    static final MethodDescriptor<StringValue, StringValue> METHOD = MethodDescriptor.newBuilder(
                    ProtoUtils.marshaller(StringValue.getDefaultInstance()),
                    ProtoUtils.marshaller(StringValue.getDefaultInstance()))
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("Prices/Quote")
            .build();

    @Inject
    @GrpcClient("self")
    Channel channel;

    static Application.Builder serving(Application.Builder application) {
        int port = Loopback.freePort();
        return application
                .extension(GrpcExtension::new)
                .config("waybill.grpc.server.host", Loopback.HOST)
                .config("waybill.grpc.server.port", port)
                .config("waybill.grpc.server.plaintext", true)
                .config("waybill.grpc.client.self.target", Loopback.HOST + ":" + port)
                .config("waybill.grpc.client.self.plaintext", true)
                .config("waybill.grpc.client.self.deadline", "60s");
    }

    String quote(String item) {
        return ClientCalls.blockingUnaryCall(channel, METHOD, CallOptions.DEFAULT, StringValue.of(item))
                .getValue();
    }
}
