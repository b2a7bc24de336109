package io.orrery.server.secrets;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.orrery.proto.KeySignature;
import io.orrery.server.config.Spellings;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The folder that holds a cluster's account key and certificates. Several processes may share it,
 * and it may be read-only once it is complete.
 */
public final class Secrets {

  private static final Duration RENEW_BEFORE = Duration.ofDays(365);
  private static final List<String> LOOPBACK = List.of("localhost", "127.0.0.1", "::1");

  private final Path folder;

  private Secrets(Path folder) {
    this.folder = folder.toAbsolutePath().normalize();
  }

  /**
   * Generates whatever is missing. The server's certificate is issued again, by the same authority,
   * when it lacks one of the host names or has less than a year to run.
   */
  public static Secrets open(Path folder, Collection<String> hostNames) throws IOException {
    return open(folder, hostNames, Instant.now());
  }

  static Secrets open(Path folder, Collection<String> hostNames, Instant now) throws IOException {
    Set<String> hosts = new LinkedHashSet<>();
    LOOPBACK.forEach(host -> hosts.add(Spellings.host(host)));
    hostNames.forEach(host -> hosts.add(Spellings.host(host)));
    Secrets secrets = new Secrets(folder);
    // A read-only folder cannot be renewed, and serves until its certificate runs out.
    Instant validAt = Files.isWritable(folder) ? now.plus(RENEW_BEFORE) : now;
    try {
      if (!secrets.isComplete(hosts, validAt)) {
        secrets.completeUnderLock(hosts, now);
      }
    } catch (GeneralSecurityException e) {
      throw new IOException("Cannot make the certificates in " + folder + ": " + e.getMessage(), e);
    }
    return secrets;
  }

  public String accountKey() throws IOException {
    try {
      return checkKey(Files.readString(accountKeyFile(), ISO_8859_1).strip());
    } catch (IllegalArgumentException e) {
      throw new IOException(accountKeyFile() + ": " + e.getMessage(), e);
    }
  }

  public void replaceAccountKey(String key) throws IOException {
    PrivateFiles.write(accountKeyFile(), checkKey(key) + "\n");
  }

  /** Returns the key if it can sign. The refusal does not quote it. */
  public static String checkKey(String key) {
    KeySignature unused = new KeySignature(key);
    return key;
  }

  public Path caCertificate() {
    return authority().certificate();
  }

  public Identity server() {
    return identity("server");
  }

  public Identity peer() {
    return identity("peer");
  }

  private Identity authority() {
    return identity("ca");
  }

  private Identity identity(String name) {
    return new Identity(folder.resolve(name + ".pem"), folder.resolve(name + ".key"));
  }

  public Path accountKeyFile() {
    return folder.resolve("account.key");
  }

  private boolean isComplete(Set<String> hosts, Instant validAt)
      throws IOException, GeneralSecurityException {
    return Files.exists(accountKeyFile())
        && exists(peer())
        && exists(authority())
        && serverCovers(hosts, validAt);
  }

  private boolean serverCovers(Set<String> hosts, Instant validAt)
      throws IOException, GeneralSecurityException {
    if (!exists(server())) {
      return false;
    }
    X509Certificate certificate = server().readCertificate();
    return hostsIn(certificate).containsAll(hosts)
        && certificate.getNotAfter().toInstant().isAfter(validAt);
  }

  private void completeUnderLock(Set<String> hosts, Instant now)
      throws IOException, GeneralSecurityException {
    PrivateFiles.createFolder(folder);
    if (!Files.isWritable(folder)) {
      throw new IOException(
          "%s is read-only, and lacks a key or a current certificate for %s; see 'orrery secrets'"
              .formatted(folder, String.join(", ", hosts)));
    }
    // A file lock keeps out other processes, but not other threads.
    synchronized (Secrets.class) {
      try (FileChannel lock = FileChannel.open(folder.resolve(".lock"), CREATE, WRITE)) {
        lock.lock();
        complete(hosts, now);
      }
    }
  }

  private void complete(Set<String> hosts, Instant now)
      throws IOException, GeneralSecurityException {
    Certificates certificates = new Certificates(now);
    if (!Files.exists(accountKeyFile())) {
      replaceAccountKey(KeySignature.newKey());
    }
    if (!exists(peer())) {
      certificates.createPeer(peer());
    }
    if (!exists(authority())) {
      Files.deleteIfExists(server().certificate());
      certificates.createAuthority(authority());
    }
    if (!exists(server())) {
      certificates.issueServer(
          server(), certificates.createKeys(server()).getPublic(), hosts, authority());
    } else if (!serverCovers(hosts, now.plus(RENEW_BEFORE))) {
      // The key and the old names stay, since other nodes may be reading these files.
      X509Certificate old = server().readCertificate();
      Set<String> all = hostsIn(old);
      all.addAll(hosts);
      certificates.issueServer(server(), old.getPublicKey(), all, authority());
    }
  }

  private static boolean exists(Identity identity) {
    return Files.exists(identity.certificate());
  }

  private static Set<String> hostsIn(X509Certificate certificate) throws GeneralSecurityException {
    Set<String> hosts = new LinkedHashSet<>();
    Collection<List<?>> names = certificate.getSubjectAlternativeNames();
    if (names != null) {
      names.forEach(name -> hosts.add(Spellings.host(String.valueOf(name.get(1)))));
    }
    return hosts;
  }
}
