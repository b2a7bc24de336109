package io.orrery.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.orrery.proto.KeySignature;
import java.net.URLEncoder;
import java.nio.file.Path;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** How a client proves itself to the cluster, and the cluster to it. Thread-safe. */
public final class Credentials {
  /** A key, or else a resource token. */
  record Proof(@Nullable KeySignature key, String encodedToken) {
    static Proof ofKey(String base64Key) {
      return new Proof(new KeySignature(base64Key), "");
    }

    static Proof ofToken(String token) {
      if (!token.startsWith("type=resource&")) {
        throw new IllegalArgumentException("A resource token begins with type=resource&");
      }
      return new Proof(null, URLEncoder.encode(token, UTF_8));
    }

    /** For a gRPC stream. */
    String authorization(String date) {
      return key == null
          ? encodedToken
          : key.authorization(KeySignature.GRPC_VERB, KeySignature.GRPC_TYPE, "", date);
    }

    @Override
    public String toString() {
      return key == null ? "a resource token" : "a key";
    }
  }

  private final @Nullable Path caCertificate;
  private volatile Proof proof;

  Credentials(Proof proof, @Nullable Path caCertificate) {
    this.proof = proof;
    this.caCertificate = caCertificate;
  }

  /** Signs with the key from now on. Operations under way, and the connections, are kept. */
  public void useKey(String base64Key) {
    proof = Proof.ofKey(base64Key);
  }

  /** Likewise presents a resource token, such as a fresh one before the last expires. */
  public void useResourceToken(String token) {
    proof = Proof.ofToken(token);
  }

  /** Throws IllegalStateException if the client has a resource token rather than a key. */
  public KeySignature signature() {
    KeySignature key = proof.key();
    if (key == null) {
      throw new IllegalStateException("This needs a key rather than a resource token");
    }
    return key;
  }

  /** A PEM file of the certificates to trust; null for the JVM's. */
  public @Nullable Path caCertificate() {
    return caCertificate;
  }

  /** Finishes a client's TLS settings with the certificates to trust. */
  public SslContext trust(SslContextBuilder tls) {
    try {
      return (caCertificate == null ? tls : tls.trustManager(caCertificate.toFile())).build();
    } catch (SSLException | IllegalArgumentException e) {
      throw new IllegalArgumentException("Cannot read a PEM certificate from " + caCertificate, e);
    }
  }

  Proof proof() {
    return proof;
  }
}
