package io.orrery.client;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.orrery.proto.KeySignature;
import java.nio.file.Path;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * How a client proves itself to the cluster, and the cluster to it.
 *
 * @param caCertificate a PEM file of the certificates to trust; null for the JVM's
 */
public record Credentials(KeySignature signature, @Nullable Path caCertificate) {
  /** Finishes a client's TLS settings with the certificates to trust. */
  public SslContext trust(SslContextBuilder tls) {
    try {
      return (caCertificate == null ? tls : tls.trustManager(caCertificate.toFile())).build();
    } catch (SSLException | IllegalArgumentException e) {
      throw new IllegalArgumentException("Cannot read a PEM certificate from " + caCertificate, e);
    }
  }
}
