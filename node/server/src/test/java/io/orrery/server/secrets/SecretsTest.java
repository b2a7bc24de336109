package io.orrery.server.secrets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.CertPathValidator;
import java.security.cert.CertificateFactory;
import java.security.cert.PKIXParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretsTest {
  @TempDir Path root;

  @Test
  void generatesAChainThatValidatesAndFilesThatOnlyTheOwnerReads() throws Exception {
    Path folder = root.resolve("secrets");

    Secrets secrets = Secrets.open(folder, List.of("DB.example", "192.0.2.7"));

    validate(secrets, secrets.server());
    assertThat(names(secrets))
        .containsExactly("localhost", "127.0.0.1", "0:0:0:0:0:0:0:1", "db.example", "192.0.2.7");
    assertThat(Base64.getDecoder().decode(secrets.accountKey())).hasSize(64);
    assertThat(permissions(folder)).isEqualTo("rwx------");
    for (String name : List.of("account.key", "ca.key", "server.key", "peer.key")) {
      assertThat(permissions(folder.resolve(name))).as(name).isEqualTo("rw-------");
    }
  }

  @Test
  void aSecondStartChangesNothing() throws IOException {
    Secrets first = Secrets.open(root, List.of("db.example"));
    String key = first.accountKey();
    X509Certificate certificate = first.server().readCertificate();

    Secrets second = Secrets.open(root, List.of());

    assertThat(second.accountKey()).isEqualTo(key);
    assertThat(second.server().readCertificate()).isEqualTo(certificate);
  }

  @Test
  void aNewHostNameIsAddedUnderTheSameAuthority() throws Exception {
    String authority = Files.readString(Secrets.open(root, List.of("one")).caCertificate());

    Secrets secrets = Secrets.open(root, List.of("two"));

    assertThat(secrets.caCertificate()).hasContent(authority);
    assertThat(names(secrets)).contains("one", "two");
    validate(secrets, secrets.server());
    secrets.server().check();
  }

  @Test
  void anOldCertificateIsRenewed() throws Exception {
    Secrets old = Secrets.open(root, List.of(), Instant.now().minus(Duration.ofDays(900)));
    assertThatIOException().isThrownBy(old.server()::check).withMessageContaining("only valid");

    Secrets renewed = Secrets.open(root, List.of());

    validate(renewed, renewed.server());
  }

  @Test
  void thePeerCertificateIsNotOneThatClientsTrust() throws IOException {
    Secrets secrets = Secrets.open(root, List.of());

    assertThatCode(() -> validate(secrets, secrets.peer())).hasMessageContaining("trust anchors");
  }

  @Test
  void aSuppliedPairThatCannotWorkIsRefused() throws IOException {
    Secrets secrets = Secrets.open(root, List.of());
    Path certificate = secrets.server().certificate();
    Path key = secrets.server().privateKey();

    assertThatIOException()
        .isThrownBy(new Identity(certificate, secrets.peer().privateKey())::check)
        .withMessageContaining("is not the RSA or EC key");
    assertThatIOException()
        .isThrownBy(new Identity(key, key)::check)
        .withMessageEndingWith("is not a PEM certificate");
    assertThatIOException()
        .isThrownBy(new Identity(certificate, certificate)::check)
        .withMessageContaining("holds no PEM private key");
  }

  @Test
  void aDamagedKeyIsRefusedWithoutBeingQuoted() throws IOException {
    Secrets secrets = Secrets.open(root, List.of());
    Files.writeString(secrets.accountKeyFile(), "hunter2!");

    assertThatIOException()
        .isThrownBy(secrets::accountKey)
        .withMessageContaining("account.key")
        .withMessageNotContaining("hunter2");
  }

  private static void validate(Secrets secrets, Identity identity) throws Exception {
    Path ca = secrets.caCertificate();
    PKIXParameters trust =
        new PKIXParameters(Set.of(new TrustAnchor(new Identity(ca, ca).readCertificate(), null)));
    trust.setRevocationEnabled(false);
    CertPathValidator.getInstance("PKIX")
        .validate(
            CertificateFactory.getInstance("X.509")
                .generateCertPath(List.of(identity.readCertificate())),
            trust);
  }

  private static Stream<String> names(Secrets secrets) throws Exception {
    return secrets.server().readCertificate().getSubjectAlternativeNames().stream()
        .map(name -> name.get(1).toString());
  }

  private static String permissions(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
