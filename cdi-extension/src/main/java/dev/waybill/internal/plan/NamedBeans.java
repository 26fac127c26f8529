package dev.waybill.internal.plan;

import java.util.Optional;

/** Finds the beans that settings name. */
public interface NamedBeans {
    <T> Optional<T> find(String name, Class<T> type);
}
