package dev.waybill.internal.threads;

import dev.waybill.internal.report.StackTraces;
import dev.waybill.internal.time.Deadline;
import dev.waybill.spi.ThrottledLog;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes every thread of one application, and sees that none outlives it. */
public final class Threads {
    public static final int FIRST_JDK_WITH_VIRTUAL_THREADS = 21;

    private static final int FIRST_JDK_THAT_DOES_NOT_PIN = 24;

    private final ThrottledLog deaths = new ThrottledLog(System.getLogger(Threads.class.getName()));
    private final ClassLoader loader;
    private final AtomicInteger count = new AtomicInteger();
    private final Set<Thread> live = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor internal = pool(platform("io"), new SynchronousQueue<>());
    private final List<ThreadPoolExecutor> replaced = new CopyOnWriteArrayList<>();
    private volatile ThreadPoolExecutor application = pool(platform("worker"), new SynchronousQueue<>());
    private boolean chosen;
    private boolean isManaged;

    public Threads(ClassLoader loader) {
        this.loader = loader;
    }

    /** For Waybill's own loops. These are platform threads, so that busy handlers cannot starve a lease renewal. */
    public Executor internal() {
        return internal;
    }

    /** For the application's code: handlers, observers and stage callbacks. */
    public Executor application() {
        return task -> application.execute(task);
    }

    public ThreadFactory platform(String role) {
        return task -> {
            Thread thread =
                    new Thread(null, tracked(task), "waybill-" + role + "-" + count.incrementAndGet(), 0, false);
            thread.setDaemon(true);
            thread.setContextClassLoader(loader);
            return track(thread);
        };
    }

    /**
     * Picks the kind of application thread. Call it on a container's thread, where {@code java:comp} is visible. Until
     * managed threads are found, each call looks for them again.
     */
    public synchronized void choose(ThreadKind kind) {
        if (isManaged || internal.isShutdown()) {
            return;
        }
        Optional<ThreadFactory> managed = kind == ThreadKind.AUTO ? managed() : Optional.empty();
        boolean virtual = kind == ThreadKind.VIRTUAL
                || (kind == ThreadKind.AUTO && Runtime.version().feature() >= FIRST_JDK_THAT_DOES_NOT_PIN);
        if (managed.isPresent() || (virtual && !chosen)) {
            ThreadFactory factory = managed.orElseGet(Threads::virtual);
            BlockingQueue<Runnable> handOver = managed.isPresent() ? new SynchronousQueue<>() : new UntimedHandOver();
            replaced.add(application);
            application = pool(task -> track(factory.newThread(tracked(task))), handOver);
        }
        chosen = true;
        isManaged = managed.isPresent();
    }

    /** Interrupts what still runs, and waits for every thread to end. */
    public void close(Duration wait) {
        internal.shutdownNow();
        application.shutdownNow();
        replaced.forEach(ThreadPoolExecutor::shutdownNow);
        Deadline deadline = Deadline.after(wait);
        try {
            for (Thread thread : live) {
                if (!thread.equals(Thread.currentThread())) {
                    thread.join(Math.max(1, deadline.left().toMillis()));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Before it starts, since a failure on the new thread would lose its task with nobody to notice. */
    private Thread track(Thread thread) {
        live.add(thread);
        return thread;
    }

    private Runnable tracked(Runnable task) {
        return () -> {
            Thread self = Thread.currentThread();
            self.setContextClassLoader(loader);
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                deaths.warn(() -> self.getName() + " ended with " + StackTraces.WITHOUT_MESSAGES.full(e));
            } finally {
                live.remove(self);
            }
        };
    }

    /** With a queue that stores nothing, a thread factory that refuses fails the hand-over. */
    private static ThreadPoolExecutor pool(ThreadFactory threads, BlockingQueue<Runnable> handOver) {
        return new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.MINUTES, handOver, threads);
    }

    /**
     * A managed thread gets the context of the thread that asks for it, and Waybill's own have none. So the factory is
     * called in the context that is current now.
     */
    private static Optional<ThreadFactory> managed() {
        return Jndi.lookUp("java:comp/DefaultManagedThreadFactory").map(found -> {
            ThreadFactory factory = (ThreadFactory) found;
            return Jndi.lookUp("java:comp/DefaultContextService")
                    .map(service -> inContext(factory, service))
                    .orElse(factory);
        });
    }

    private static ThreadFactory inContext(ThreadFactory factory, Object contextService) {
        try {
            return (ThreadFactory) Class.forName("jakarta.enterprise.concurrent.ContextService")
                    .getMethod("createContextualProxy", Object.class, Class.class)
                    .invoke(contextService, factory, ThreadFactory.class);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The server's ContextService cannot be used", e);
        }
    }

    private static ThreadFactory virtual() {
        try {
            Class<?> builder = Class.forName("java.lang.Thread$Builder");
            Object unnamed = Thread.class.getMethod("ofVirtual").invoke(null);
            Object named = builder.getMethod("name", String.class, long.class).invoke(unnamed, "waybill-worker-", 1L);
            return (ThreadFactory) builder.getMethod("factory").invoke(named);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This JDK has no virtual threads", e);
        }
    }

    /** Keeps idle virtual threads. They cost next to nothing, while each timed wait would wake the JDK's timer thread. */
    private static final class UntimedHandOver extends SynchronousQueue<Runnable> {
        private static final long serialVersionUID = 1L;

        @Override
        public Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
            return take();
        }
    }
}
