package dev.waybill.tck;

import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives each test a stage of its own, and clears it afterwards. */
final class StageExtension implements ParameterResolver, AfterEachCallback {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(Stage.class);

    private final Supplier<BrokerFixture> broker;

    StageExtension(Supplier<BrokerFixture> broker) {
        this.broker = broker;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext test) {
        return parameter.getParameter().getType() == Stage.class;
    }

    @Override
    public Stage resolveParameter(ParameterContext parameter, ExtensionContext test) {
        Stage stage = new Stage(broker.get());
        test.getStore(NAMESPACE).put(Stage.class, stage);
        return stage;
    }

    @Override
    public void afterEach(ExtensionContext test) {
        Stage stage = test.getStore(NAMESPACE).remove(Stage.class, Stage.class);
        if (stage != null) {
            stage.clear();
        }
    }
}
