package dev.waybill.internal.config;

/** Tells which optional APIs the runtime has. */
public final class Libraries {
    private Libraries() {}

    public static boolean has(String className) {
        return has(className, Libraries.class.getClassLoader());
    }

    public static boolean has(String className, ClassLoader loader) {
        try {
            Class.forName(className, false, loader);
            return true;
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
    }
}
