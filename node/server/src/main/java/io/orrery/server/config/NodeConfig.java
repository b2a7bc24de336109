package io.orrery.server.config;

import io.orrery.engine.NodeSettings;
import io.orrery.proto.api.Policy;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.replication.Tuning;
import io.orrery.server.secrets.Identity;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node's configuration file, checked and with defaults filled in.
 *
 * @param key the account key, unless it is the one in the secrets folder
 * @param memoryBytes for RocksDB's cache and write buffers
 * @param monitoring where metrics and health are served, if anywhere
 */
public record NodeConfig(
    NodeInfo self,
    InetSocketAddress peerBind,
    List<NodeInfo> seeds,
    Path data,
    Path secrets,
    @Nullable String key,
    long memoryBytes,
    ClientSettings clients,
    @Nullable InetSocketAddress monitoring,
    Policy policy,
    Duration wan,
    boolean faults,
    Tuning tuning) {

  /** A mistake is an {@link IllegalArgumentException} that names the key at fault. */
  public static NodeConfig read(Path file, Map<String, String> environment) throws IOException {
    return new ConfigReader(Section.read(file, environment)).read();
  }

  public NodeSettings settings(Identity peer, String accountKey) {
    return new NodeSettings(
        self,
        peerBind,
        data,
        seeds,
        policy,
        peer.certificate(),
        peer.privateKey(),
        accountKey,
        wan,
        faults,
        tuning);
  }

  /** Leaves out the account key. */
  @Override
  public String toString() {
    return "the configuration of " + self.getName();
  }
}
