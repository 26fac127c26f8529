package dev.waybill.internal.config;

/** Tells which optional APIs the runtime has. */
public final class Libraries {
    private Libraries() {}

    public static boolean has(String className) {
        try {
            Class.forName(className, false, Libraries.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
    }
}
