package io.orrery.replication.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A throwaway peer certificate, made once by the JDK's keytool. */
public record PeerCertificate(Path certificate, Path key) {
  private static final char[] PASSWORD = "changeit".toCharArray();

  public static final PeerCertificate SHARED = generate();

  static PeerCertificate generate() {
    try {
      Path folder = Files.createTempDirectory(Files.createDirectories(Path.of("target")), "peer");
      Path store = folder.resolve("peer.p12");
      List<String> command = new ArrayList<>();
      command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
      command.addAll(
          List.of(
              "-genkeypair -alias peer -keyalg EC -dname CN=peer -ext san=dns:peer".split(" ")));
      command.addAll(List.of("-storepass", new String(PASSWORD), "-keystore", store.toString()));
      assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
      KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD);
      return new PeerCertificate(
          pem(folder.resolve("peer.pem"), "CERTIFICATE", keys.getCertificate("peer").getEncoded()),
          pem(
              folder.resolve("key.pem"),
              "PRIVATE KEY",
              keys.getKey("peer", PASSWORD).getEncoded()));
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private static Path pem(Path file, String label, byte[] der) throws IOException {
    String base64 = Base64.getMimeEncoder().encodeToString(der);
    return Files.writeString(
        file, "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, base64, label));
  }
}
