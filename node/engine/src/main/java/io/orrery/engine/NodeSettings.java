package io.orrery.engine;

import io.orrery.proto.api.Policy;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.replication.Tuning;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * What one node is started with.
 *
 * @param self the node's name, region, role and the address that peers reach it at
 * @param bind where the peer listener binds
 * @param folder the node's own data folder, which the caller has locked
 * @param seeds the data nodes and witness that the cluster is founded with, the same on every node.
 *     Their regions, in order of first mention, are the account's by priority. A node that joins
 *     later is not among them.
 * @param policy the account's policy; only used when the cluster is founded
 * @param peerCertificate a PEM certificate that every node of the cluster holds, and alone trusts
 * @param peerKey its private key, as PKCS #8 in PEM
 * @param accountKey the primary key, in Base64, until the account has replaced it
 * @param wan the simulated round trip between regions
 * @param faults whether faults may be injected
 */
public record NodeSettings(
    NodeInfo self,
    InetSocketAddress bind,
    Path folder,
    List<NodeInfo> seeds,
    Policy policy,
    Path peerCertificate,
    Path peerKey,
    String accountKey,
    Duration wan,
    boolean faults,
    Tuning tuning) {

  /** Leaves out the account key. */
  @Override
  public String toString() {
    return "the settings of " + self.getName();
  }
}
