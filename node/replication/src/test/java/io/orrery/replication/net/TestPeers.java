package io.orrery.replication.net;

import io.orrery.proto.catalog.NodeInfo;
import io.orrery.replication.NodeResources;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Peer networks that listen on loopback and know each other. */
public final class TestPeers implements AutoCloseable {
  private final NodeResources resources = new NodeResources(8 << 20);
  private final List<PeerNetwork> networks = new ArrayList<>();

  public NodeResources resources() {
    return resources;
  }

  /** Handlers may be registered until the first call is made. */
  public PeerNetwork add(String name, PeerCertificate certificate) throws IOException {
    int port;
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      port = probe.getLocalPort();
    }
    PeerNetwork network =
        new PeerNetwork(
            NodeInfo.newBuilder().setName(name).setAddress("127.0.0.1:" + port).build(),
            PeerTls.load(certificate.certificate(), certificate.key()),
            new SimulatedLinks(Duration.ZERO, false),
            resources);
    network.listen(new InetSocketAddress("127.0.0.1", port));
    for (PeerNetwork other : networks) {
      other.introduce(network.self());
      network.introduce(other.self());
    }
    networks.add(network);
    resources.timer().scheduleWithFixedDelay(network::tick, 0, 20, TimeUnit.MILLISECONDS);
    return network;
  }

  @Override
  public void close() {
    networks.forEach(PeerNetwork::close);
    resources.close();
  }
}
