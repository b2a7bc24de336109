package io.orrery.server.secrets;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;

/**
 * A certificate and its private key, as PEM files.
 *
 * @param certificate the holder's own certificate, followed by any intermediates
 */
public record Identity(Path certificate, Path privateKey) {
  /** Refuses a pair that would otherwise fail only later, in every client's handshake. */
  public void check() throws IOException {
    X509Certificate own = readCertificate();
    PrivateKey key = Pem.readPrivateKey(privateKey);
    try {
      own.checkValidity();
    } catch (CertificateException e) {
      throw new IOException(
          "%s is only valid from %s to %s"
              .formatted(
                  certificate, own.getNotBefore().toInstant(), own.getNotAfter().toInstant()),
          e);
    }
    if (!belongTogether(own, key)) {
      throw new IOException(
          "%s is not the RSA or EC key of the first certificate in %s"
              .formatted(privateKey, certificate));
    }
  }

  X509Certificate readCertificate() throws IOException {
    try (InputStream pem = Files.newInputStream(certificate)) {
      return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(pem);
    } catch (CertificateException e) {
      throw new IOException(certificate + " is not a PEM certificate", e);
    }
  }

  private static boolean belongTogether(X509Certificate certificate, PrivateKey key) {
    try {
      Signature signature =
          Signature.getInstance(
              key.getAlgorithm().equals("RSA") ? "SHA256withRSA" : "SHA256withECDSA");
      signature.initSign(key);
      byte[] signed = signature.sign();
      signature.initVerify(certificate.getPublicKey());
      return signature.verify(signed);
    } catch (GeneralSecurityException mismatch) {
      return false;
    }
  }
}
