package io.orrery.chaos.store;

import io.orrery.chaos.cluster.ChildProcess;
import io.orrery.client.ClusterFile;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A JVM for the official Java SDK, which takes its trust store, its name resolution and its
 * switches from the JVM's options.
 *
 * @param home the distribution's folder
 * @param folder holds the cluster's cluster.json, and gets the SDK's own files
 */
public record SdkJvm(ClusterFile cluster, Path home, Path folder) {
  private static final String TRUST_STORE_PASSWORD = "changeit";

  /** Writes a trust store into the folder, and returns the system properties that name it. */
  public static Map<String, String> trust(Path caCertificate, Path folder) throws IOException {
    Path file = folder.resolve("sdk.p12");
    try (InputStream pem = Files.newInputStream(caCertificate);
        OutputStream out = Files.newOutputStream(file)) {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setCertificateEntry(
          "orrery", CertificateFactory.getInstance("X.509").generateCertificate(pem));
      store.store(out, TRUST_STORE_PASSWORD.toCharArray());
    } catch (GeneralSecurityException e) {
      throw new IOException("Cannot trust " + caCertificate, e);
    }
    return Map.of(
        "javax.net.ssl.trustStore",
        file.toString(),
        "javax.net.ssl.trustStorePassword",
        TRUST_STORE_PASSWORD);
  }

  /** Where the process's standard error goes. */
  public Path log() {
    return folder.resolve("sdk.log");
  }

  /** The main class is given the folder, and then the arguments. */
  public Process start(List<String> javaOptions, String mainClass, String... arguments)
      throws IOException {
    // When an endpoint fails, the SDK makes up host names. None may reach a name server.
    Path hosts =
        Files.writeString(
            folder.resolve("sdk.hosts"),
            cluster.regions().stream()
                .map(region -> " localhost-" + region.name())
                .collect(Collectors.joining("", "127.0.0.1 localhost", "\n")));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(javaOptions);
    trust(Path.of(cluster.caCertificate()), folder)
        .forEach((name, value) -> command.add("-D" + name + "=" + value));
    command.addAll(
        List.of(
            "-DCOSMOS.DISABLE_IMDS_ACCESS=true",
            "-Djdk.net.hosts.file=" + hosts,
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
            "-cp",
            home + "/lib/*" + File.pathSeparator + home + "/lib/sdk/*",
            mainClass,
            folder.toString()));
    command.addAll(List.of(arguments));
    return ChildProcess.start(new ProcessBuilder(command).redirectError(log().toFile()));
  }
}
