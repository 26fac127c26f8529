package dev.waybill.internal.threads;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A linked list that removes a value by its node, with no search and no hashing. Not thread-safe. */
public final class NodeList<T> {
    /** A value's position, which its owner keeps in order to remove it. */
    public static final class Node<T> {
        private final T value;
        private @Nullable Node<T> previous;
        private @Nullable Node<T> next;
        private boolean removed;

        private Node(T value) {
            this.value = value;
        }

        public T value() {
            return value;
        }
    }

    private @Nullable Node<T> first;
    private @Nullable Node<T> last;
    private int size;

    public int size() {
        return size;
    }

    /** Adds at the end. */
    public Node<T> add(T value) {
        Node<T> node = new Node<>(value);
        node.previous = last;
        if (last == null) {
            first = node;
        } else {
            last.next = node;
        }
        last = node;
        size++;
        return node;
    }

    /** Does nothing the second time. */
    public void remove(Node<T> node) {
        if (node.removed) {
            return;
        }
        node.removed = true;
        if (node.previous == null) {
            first = node.next;
        } else {
            node.previous.next = node.next;
        }
        if (node.next == null) {
            last = node.previous;
        } else {
            node.next.previous = node.previous;
        }
        node.previous = null;
        node.next = null;
        size--;
    }

    public void forEach(Consumer<T> action) {
        for (Node<T> node = first; node != null; node = node.next) {
            action.accept(node.value);
        }
    }
}
