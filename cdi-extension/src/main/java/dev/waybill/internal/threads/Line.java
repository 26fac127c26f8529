package dev.waybill.internal.threads;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A list that any member can leave at once, with no search and no hashing. Not thread-safe. */
public final class Line<T> {
    /** A value's place, which its owner keeps in order to leave. */
    public static final class Place<T> {
        private final T value;
        private @Nullable Place<T> previous;
        private @Nullable Place<T> next;
        private boolean left;

        private Place(T value) {
            this.value = value;
        }
    }

    private @Nullable Place<T> first;
    private @Nullable Place<T> last;
    private int size;

    public int size() {
        return size;
    }

    /** Adds at the end. */
    public Place<T> join(T value) {
        Place<T> place = new Place<>(value);
        place.previous = last;
        if (last == null) {
            first = place;
        } else {
            last.next = place;
        }
        last = place;
        size++;
        return place;
    }

    /** Does nothing the second time. */
    public void leave(Place<T> place) {
        if (place.left) {
            return;
        }
        place.left = true;
        if (place.previous == null) {
            first = place.next;
        } else {
            place.previous.next = place.next;
        }
        if (place.next == null) {
            last = place.previous;
        } else {
            place.next.previous = place.previous;
        }
        place.previous = null;
        place.next = null;
        size--;
    }

    public void forEach(Consumer<T> action) {
        for (Place<T> place = first; place != null; place = place.next) {
            action.accept(place.value);
        }
    }
}
