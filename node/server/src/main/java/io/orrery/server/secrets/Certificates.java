package io.orrery.server.secrets;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Issues the three certificates of a cluster, with P-256 keys. */
final class Certificates {
  /** The most that Apple's systems accept of a server's certificate is 825 days. */
  private static final Duration SERVER_LIFE = Duration.ofDays(820);

  private static final Duration CLUSTER_LIFE = Duration.ofDays(20 * 365);
  private static final Duration CLOCK_ALLOWANCE = Duration.ofDays(1);
  private static final String PEER_NAME = "peer.orrery.invalid";

  private record Signer(X500Name name, KeyPair keys) {}

  private final SecureRandom random = new SecureRandom();
  private final Instant now;

  Certificates(Instant now) {
    this.now = now;
  }

  void createAuthority(Identity files) throws IOException, GeneralSecurityException {
    KeyPair keys = createKeys(files);
    // Trust stores look an issuer up by name, so two clusters must not share one.
    X500Name name = new X500Name("CN=Orrery CA " + Long.toHexString(random.nextLong()));
    Signer self = new Signer(name, keys);
    sign(
        draft(name, keys.getPublic(), self, CLUSTER_LIFE)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(
                Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign)),
        keys.getPrivate(),
        files);
  }

  /** Self-signed, so that nothing that the authority issues can pass for a node. */
  void createPeer(Identity files) throws IOException, GeneralSecurityException {
    KeyPair keys = createKeys(files);
    X500Name name = new X500Name("CN=Orrery peer");
    X509v3CertificateBuilder draft =
        draft(name, keys.getPublic(), new Signer(name, keys), CLUSTER_LIFE);
    forTls(draft, List.of(PEER_NAME), KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth);
    sign(draft, keys.getPrivate(), files);
  }

  void issueServer(Identity files, PublicKey key, Collection<String> hosts, Identity authority)
      throws IOException, GeneralSecurityException {
    X509Certificate issuer = authority.readCertificate();
    Signer signer =
        new Signer(
            X500Name.getInstance(issuer.getSubjectX500Principal().getEncoded()),
            new KeyPair(issuer.getPublicKey(), Pem.readPrivateKey(authority.privateKey())));
    X509v3CertificateBuilder draft = draft(new X500Name("CN=Orrery"), key, signer, SERVER_LIFE);
    forTls(draft, hosts, KeyPurposeId.id_kp_serverAuth);
    sign(draft, signer.keys().getPrivate(), files);
  }

  /** The key is written before its certificate, so a pair with a certificate is whole. */
  KeyPair createKeys(Identity files) throws IOException, GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"), random);
    KeyPair keys = generator.generateKeyPair();
    Pem.write(files.privateKey(), "PRIVATE KEY", keys.getPrivate().getEncoded());
    return keys;
  }

  private X509v3CertificateBuilder draft(
      X500Name subject, PublicKey key, Signer signer, Duration life)
      throws IOException, GeneralSecurityException {
    JcaX509ExtensionUtils keyIds = new JcaX509ExtensionUtils();
    return new JcaX509v3CertificateBuilder(
            signer.name(),
            new BigInteger(127, random).add(BigInteger.ONE),
            Date.from(now.minus(CLOCK_ALLOWANCE)),
            Date.from(now.plus(life)),
            subject,
            key)
        .addExtension(Extension.subjectKeyIdentifier, false, keyIds.createSubjectKeyIdentifier(key))
        .addExtension(
            Extension.authorityKeyIdentifier,
            false,
            keyIds.createAuthorityKeyIdentifier(signer.keys().getPublic()));
  }

  private static void forTls(
      X509v3CertificateBuilder draft, Collection<String> hosts, KeyPurposeId... purposes)
      throws IOException {
    GeneralName[] names = hosts.stream().map(Certificates::name).toArray(GeneralName[]::new);
    draft
        .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
        .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
        .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes))
        .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names));
  }

  private static GeneralName name(String host) {
    return new GeneralName(
        InetAddresses.isInetAddress(host) ? GeneralName.iPAddress : GeneralName.dNSName, host);
  }

  private static void sign(X509v3CertificateBuilder draft, PrivateKey key, Identity files)
      throws IOException, GeneralSecurityException {
    try {
      byte[] der =
          draft.build(new JcaContentSignerBuilder("SHA256withECDSA").build(key)).getEncoded();
      Pem.write(files.certificate(), "CERTIFICATE", der);
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e);
    }
  }
}
