package dev.waybill.tck.memory;

import java.lang.reflect.Proxy;

final class Overrides {
    private Overrides() {}

    /** The original, but for one method's answer. */
    static <T> T of(Class<T> type, T original, String methodName, Object answer) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) ->
                        method.getName().equals(methodName) ? answer : method.invoke(original, arguments)));
    }
}
