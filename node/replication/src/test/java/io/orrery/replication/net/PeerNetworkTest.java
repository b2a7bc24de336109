package io.orrery.replication.net;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.net.HostAndPort;
import io.grpc.netty.GrpcSslContexts;
import io.netty.handler.ssl.SslContext;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.peer.Frame;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PeerNetworkTest {
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(30);

  private final TestPeers peers = new TestPeers();
  private final List<String> callers = new CopyOnWriteArrayList<>();
  private PeerNetwork server;

  @BeforeEach
  void listen() throws IOException {
    server = peers.add("server", PeerCertificate.SHARED);
    server.onCall(
        Frame.BodyCase.HELLO,
        (from, frame) -> {
          callers.add(from.getName());
          return completedFuture(Frame.newBuilder());
        });
  }

  @AfterEach
  void close() {
    peers.close();
  }

  // A listener on every interface would leave no other address free on its port.
  @Test
  void bindsOnlyTheAddressThatItIsGiven() throws IOException {
    InetAddress other = InetAddress.getByName("127.0.0.2");
    assumeTrue(canBind(other, 0), "there is no second loopback address");

    assertThat(canBind(InetAddress.getByName("127.0.0.1"), port())).isFalse();
    assertThat(canBind(other, port())).isTrue();
  }

  @Test
  void takesCallsOnlyFromHoldersOfTheClustersCertificate() throws IOException {
    PeerCertificate foreign = PeerCertificate.generate();

    assertThat(hello(trustingTheServer("anonymous", null))).failsWithin(Duration.ofSeconds(30));
    assertThat(hello(trustingTheServer("foreign", foreign))).failsWithin(Duration.ofSeconds(30));
    hello(trustingTheServer("member", PeerCertificate.SHARED)).join();

    assertThat(callers).containsExactly("member");
    assertThat(server.knownNodes()).extracting(NodeInfo::getName).containsOnly("server", "member");
  }

  @Test
  void silencesTheLoggerThatPrintsAStackTraceWhenAPeerHangsUp() {
    Logger connections = Logger.getLogger("io.grpc.netty.NettyServerTransport.connections");

    assertThat(connections.isLoggable(Level.INFO)).isFalse();
    assertThat(connections.isLoggable(Level.SEVERE)).isTrue();
  }

  /** A caller that accepts the server, so that any refusal is the server's. */
  private PeerNetwork trustingTheServer(String name, PeerCertificate own) throws IOException {
    PeerCertificate cluster = PeerCertificate.SHARED;
    PeerTls tls = PeerTls.load(cluster.certificate(), cluster.key());
    SslContext client =
        GrpcSslContexts.forClient()
            .trustManager(cluster.certificate().toFile())
            .keyManager(
                own == null ? null : own.certificate().toFile(),
                own == null ? null : own.key().toFile())
            .build();
    PeerNetwork caller =
        new PeerNetwork(
            NodeInfo.newBuilder().setName(name).build(),
            new PeerTls(tls.server(), client, tls.authority()),
            server.links(),
            peers.resources());
    caller.introduce(server.self());
    return caller;
  }

  private static CompletableFuture<Frame> hello(PeerNetwork caller) {
    return caller
        .call("server", Frame.newBuilder().setHello(Nothing.getDefaultInstance()), PATIENCE)
        .whenComplete((answer, failure) -> caller.close());
  }

  private int port() {
    return HostAndPort.fromString(server.self().getAddress()).getPort();
  }

  private static boolean canBind(InetAddress address, int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, address)) {
      return socket.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
