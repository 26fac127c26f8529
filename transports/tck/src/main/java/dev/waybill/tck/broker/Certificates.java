package dev.waybill.tck.broker;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Base64;
import java.util.List;

/**
 * Short-lived TLS files from the JDK's {@code keytool}. The server certificate names {@code localhost} and no address,
 * so a client that verifies host names refuses it at {@link Loopback#HOST}.
 */
public final class Certificates {
    /** The password of every store. */
    public static final String PASSWORD = "test-only";

    private final Path directory;

    private Certificates(Path directory) {
        this.directory = directory;
    }

    /** Makes the files in an empty directory, which takes a few seconds. */
    public static Certificates createIn(Path directory) {
        Certificates certificates = new Certificates(directory.toAbsolutePath());
        try {
            certificates.generate();
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Cannot make test certificates in " + directory, e);
        }
        return certificates;
    }

    /** The certificate of the authority that signed the server's. */
    public Path authorityPem() {
        return directory.resolve("authority.pem");
    }

    /** The server's certificate. */
    public Path serverCertificatePem() {
        return directory.resolve("server.pem");
    }

    /** The server's unencrypted PKCS #8 key. */
    public Path serverKeyPem() {
        return directory.resolve("server-key.pem");
    }

    /** A PKCS #12 store with the server's key and chain. It also serves as a client's identity. */
    public Path keyStore() {
        return directory.resolve("key.p12");
    }

    /** A PKCS #12 store that trusts the authority. */
    public Path trustStore() {
        return directory.resolve("trust.p12");
    }

    /** A PKCS #12 store that trusts only an unrelated authority, and so refuses the server. */
    public Path untrustedStore() {
        return directory.resolve("untrusted.p12");
    }

    private void generate() throws IOException, GeneralSecurityException {
        Path all = directory.resolve("all.p12");
        generateKey(all, "authority", "-ext", "bc:c");
        generateKey(all, "stranger", "-ext", "bc:c");
        generateKey(all, "localhost", "-ext", "san=dns:localhost", "-signer", "authority");

        char[] password = PASSWORD.toCharArray();
        KeyStore keys = KeyStore.getInstance(all.toFile(), password);
        writePem(authorityPem(), "CERTIFICATE", keys.getCertificate("authority").getEncoded());
        writePem(
                serverCertificatePem(),
                "CERTIFICATE",
                keys.getCertificate("localhost").getEncoded());
        writePem(
                serverKeyPem(),
                "PRIVATE KEY",
                keys.getKey("localhost", password).getEncoded());
        writeTrust(trustStore(), keys.getCertificate("authority"));
        writeTrust(untrustedStore(), keys.getCertificate("stranger"));
        keys.deleteEntry("authority");
        keys.deleteEntry("stranger");
        writeStore(keyStore(), keys);
    }

    private void generateKey(Path store, String name, String... options) {
        ProcessBuilder keytool = new ProcessBuilder(ChildProcess.jdkTool("keytool"), "-genkeypair");
        List<String> command = keytool.command();
        command.addAll(List.of("-keystore", store.toString(), "-storetype", "PKCS12", "-storepass", PASSWORD));
        command.addAll(List.of("-alias", name, "-dname", "CN=" + name, "-keyalg", "RSA", "-keysize", "2048"));
        command.addAll(List.of("-startdate", "-1d", "-validity", "3"));
        command.addAll(List.of(options));
        new ChildProcess(keytool, directory.resolve("keytool.log")).awaitSuccess();
    }

    private static void writePem(Path file, String label, byte[] der) {
        String base64 = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        Scratch.write(file, "-----BEGIN " + label + "-----\n" + base64 + "\n-----END " + label + "-----\n");
    }

    private static void writeTrust(Path file, Certificate authority) throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setCertificateEntry("authority", authority);
        writeStore(file, store);
    }

    private static void writeStore(Path file, KeyStore store) throws IOException, GeneralSecurityException {
        try (OutputStream out = Files.newOutputStream(file)) {
            store.store(out, PASSWORD.toCharArray());
        }
    }
}
