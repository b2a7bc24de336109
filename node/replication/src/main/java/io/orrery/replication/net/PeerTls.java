package io.orrery.replication.net;

import io.grpc.netty.GrpcSslContexts;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;

/**
 * Mutual TLS between nodes. All hold one certificate and trust no other, so the name in it stands
 * for the cluster, whatever address a node has.
 */
public record PeerTls(SslContext server, SslContext client, String authority) {
  public static PeerTls load(Path certificateFile, Path keyFile) throws IOException {
    File chain = certificateFile.toFile();
    File key = keyFile.toFile();
    try (InputStream pem = Files.newInputStream(certificateFile)) {
      X509Certificate certificate =
          (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(pem);
      Collection<List<?>> names = certificate.getSubjectAlternativeNames();
      if (names == null) {
        throw new IOException(certificateFile + " needs a subject alternative name");
      }
      return new PeerTls(
          GrpcSslContexts.forServer(chain, key)
              .trustManager(certificate)
              .clientAuth(ClientAuth.REQUIRE)
              .build(),
          GrpcSslContexts.forClient().keyManager(chain, key).trustManager(certificate).build(),
          String.valueOf(names.iterator().next().get(1)));
    } catch (CertificateException | IllegalArgumentException e) {
      throw new IOException("cannot use the peer certificate " + certificateFile + ": " + e, e);
    }
  }
}
