package dev.waybill;

/** Supplies a transport's login. Give the bean a {@code @Named} name, and set {@code credentials-provider} to it. */
@FunctionalInterface
public interface CredentialsProvider {
    /**
     * Called for each new connection, and before credentials {@linkplain Credentials#expires() expire}, so it should keep
     * a token that is still good. It may block, is called from several threads, and has no request context. If it
     * throws, the connection is tried again later.
     */
    Credentials credentials();
}
