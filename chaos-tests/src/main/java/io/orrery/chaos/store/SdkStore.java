package io.orrery.chaos.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.chaos.cluster.ChildProcess;
import io.orrery.client.ClusterFile;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

/**
 * The official Java SDK. It takes its trust store, its name resolution and its switches from the
 * JVM's options, so it runs in a JVM of its own, {@link SdkProcess}, behind a pipe of JSON lines.
 */
public final class SdkStore implements Store {
  static final ObjectMapper JSON = new ObjectMapper();
  static final String READY = "Ready";

  /** The SDK's process times calls out itself, so this only passes if it is broken. */
  private static final long SILENCE_SECONDS = 120;

  private static final String TRUST_STORE_PASSWORD = "changeit";

  record Answer(int session, Reply reply) {}

  private final Process process;
  private final Path log;
  private final BufferedWriter calls;
  private final Map<Integer, CompletableFuture<Reply>> waiting = new ConcurrentHashMap<>();

  private SdkStore(Process process, Path log) {
    this.process = process;
    this.log = log;
    this.calls = process.outputWriter(UTF_8);
  }

  /** The folder holds the cluster's cluster.json, and gets the SDK's own files. */
  public static SdkStore start(ClusterFile cluster, Path home, Path folder) throws IOException {
    // When an endpoint fails, the SDK makes up host names. None may reach a name server.
    Path hosts =
        Files.writeString(
            folder.resolve("sdk.hosts"),
            cluster.regions().stream()
                .map(region -> " localhost-" + region.name())
                .collect(Collectors.joining("", "127.0.0.1 localhost", "\n")));
    Path log = folder.resolve("sdk.log");
    Process process =
        ChildProcess.start(
            new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-XX:+UseSerialGC",
                    "-XX:TieredStopAtLevel=1",
                    "-Xmx512m",
                    "-DCOSMOS.DISABLE_IMDS_ACCESS=true",
                    "-Djdk.net.hosts.file=" + hosts,
                    "-Djavax.net.ssl.trustStore=" + trustStore(cluster, folder),
                    "-Djavax.net.ssl.trustStorePassword=" + TRUST_STORE_PASSWORD,
                    "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
                    "-cp",
                    home + "/lib/*" + File.pathSeparator + home + "/lib/sdk/*",
                    "io.orrery.chaos.store.SdkProcess",
                    folder.toString())
                .redirectError(log.toFile()));
    BufferedReader answers = process.inputReader(UTF_8);
    if (!READY.equals(answers.readLine())) {
      process.destroyForcibly();
      throw new IOException("The SDK could not connect; see " + log);
    }
    SdkStore store = new SdkStore(process, log);
    Thread reader = new Thread(() -> store.deliver(answers), "sdk-answers");
    reader.setDaemon(true);
    reader.start();
    return store;
  }

  private static Path trustStore(ClusterFile cluster, Path folder) throws IOException {
    Path file = folder.resolve("sdk.p12");
    try (InputStream pem = Files.newInputStream(Path.of(cluster.caCertificate()));
        OutputStream out = Files.newOutputStream(file)) {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setCertificateEntry(
          "orrery", CertificateFactory.getInstance("X.509").generateCertificate(pem));
      store.store(out, TRUST_STORE_PASSWORD.toCharArray());
    } catch (GeneralSecurityException e) {
      throw new IOException("Cannot trust " + cluster.caCertificate(), e);
    }
    return file;
  }

  @Override
  public Reply call(Call call) throws InterruptedException {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    waiting.put(call.session(), reply);
    try {
      synchronized (calls) {
        calls.append(JSON.writeValueAsString(call)).append('\n').flush();
      }
      return reply.get(SILENCE_SECONDS, SECONDS);
    } catch (IOException | ExecutionException | TimeoutException e) {
      throw new IllegalStateException("The SDK's process stopped answering; see " + log, e);
    }
  }

  private void deliver(BufferedReader answers) {
    try {
      for (String line = answers.readLine(); line != null; line = answers.readLine()) {
        Answer answer = JSON.readValue(line, Answer.class);
        CompletableFuture<Reply> reply = waiting.remove(answer.session());
        if (reply != null) {
          reply.complete(answer.reply());
        }
      }
      throw new IOException("it ended");
    } catch (IOException e) {
      waiting.values().forEach(reply -> reply.completeExceptionally(e));
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
