package dev.waybill.internal.cdi;

import dev.waybill.internal.dispatch.DeliveryScope;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens a request context on the calling thread. */
final class RequestScopes implements Supplier<DeliveryScope> {
    // A controller remembers whether it was the one to activate, so each open scope needs its own.
    private final Queue<RequestContextController> spare = new ConcurrentLinkedQueue<>();
    /** Cheaper than the queue, and enough for one busy worker. */
    private final AtomicReference<@Nullable RequestContextController> lastUsed = new AtomicReference<>();

    private final BeanManager manager;
    private final Bean<?> controllers;

    RequestScopes(BeanManager manager) {
        this.manager = manager;
        this.controllers = manager.resolve(manager.getBeans(RequestContextController.class));
    }

    @Override
    public DeliveryScope get() {
        RequestContextController controller = lastUsed.getAndSet(null);
        if (controller == null) {
            controller = spare.poll();
        }
        if (controller == null) {
            controller = (RequestContextController) manager.getReference(
                    controllers, RequestContextController.class, manager.createCreationalContext(controllers));
        }
        return new Open(controller, controller.activate());
    }

    private final class Open implements DeliveryScope {
        private final RequestContextController controller;
        private final boolean activated;
        private Runnable cleanups = () -> {};

        Open(RequestContextController controller, boolean activated) {
            this.controller = controller;
            this.activated = activated;
        }

        @Override
        public void onClose(Runnable cleanup) {
            Runnable earlier = cleanups;
            cleanups = () -> {
                try {
                    cleanup.run();
                } finally {
                    earlier.run();
                }
            };
        }

        @Override
        public void close() {
            try {
                cleanups.run();
            } finally {
                if (activated) {
                    controller.deactivate();
                }
                if (!lastUsed.compareAndSet(null, controller)) {
                    spare.add(controller);
                }
            }
        }
    }
}
