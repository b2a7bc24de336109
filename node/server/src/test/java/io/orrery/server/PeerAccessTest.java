package io.orrery.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.TlsChannelCredentials;
import io.grpc.stub.BlockingClientCall;
import io.orrery.control.Catalog;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.NodeRole;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.FrameBatch;
import io.orrery.proto.peer.PeerGrpc;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import io.orrery.server.secrets.Identity;
import io.orrery.server.secrets.Secrets;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A running node's peer port, as seen by callers that trust it, so any refusal is the node's. */
class PeerAccessTest {
  private LocalCluster cluster;
  private Secrets secrets;

  @Test
  void onlyAHolderOfTheClustersCertificateJoinsOrSendsRaftTraffic(@TempDir Path folder)
      throws Exception {
    try (LocalCluster started =
        LocalCluster.start(
            LocalOptions.in(folder.resolve("data")).regions("west").nodes(1).freePorts())) {
      cluster = started;
      secrets = Secrets.open(folder.resolve("data/secrets"), List.of());
      Identity foreign = Secrets.open(folder.resolve("foreign"), List.of()).peer();

      assertThat(attempt("plain", InsecureChannelCredentials.create()))
          .isEqualTo(Status.Code.UNAVAILABLE);
      assertThat(attempt("anonymous", trusting().build())).isEqualTo(Status.Code.UNAVAILABLE);
      assertThat(attempt("foreign", holding(foreign))).isEqualTo(Status.Code.UNAVAILABLE);
      assertThat(attempt("public", holding(secrets.server()))).isEqualTo(Status.Code.UNAVAILABLE);
      assertThat(attempt("member", holding(secrets.peer()))).isEqualTo(Status.Code.OK);

      await().until(() -> catalog().node("member").isPresent());
      assertThat(catalog().nodes()).map(NodeInfo::getName).containsExactly("west-1", "member");
    }
  }

  /** Sends a heartbeat, which is how a node joins, and a Raft call. OK if both are answered. */
  private Status.Code attempt(String name, ChannelCredentials credentials) throws Exception {
    NodeInfo self =
        NodeInfo.newBuilder().setName(name).setRole(NodeRole.GATEWAY).setAddress(address()).build();
    FrameBatch.Builder frames = FrameBatch.newBuilder().setSender(self);
    frames
        .addFramesBuilder()
        .setCallId(1)
        .getHeartbeatBuilder()
        .setNode(self)
        .setAccountId(catalog().accountId());
    frames.addFramesBuilder().setCallId(2).getRaftBuilder().setSerial(Long.MAX_VALUE);
    ManagedChannel channel =
        Grpc.newChannelBuilder(address(), credentials)
            .overrideAuthority("peer.orrery.invalid")
            .build();
    try {
      BlockingClientCall<FrameBatch, FrameBatch> link =
          PeerGrpc.newBlockingV2Stub(channel).withDeadlineAfter(30, TimeUnit.SECONDS).link();
      link.write(frames.build());
      for (long answered = 0; answered < 2; ) {
        answered += link.read().getFramesList().stream().map(Frame::getCallId).count();
      }
      return Status.Code.OK;
    } catch (StatusException refused) {
      return refused.getStatus().getCode();
    } finally {
      channel.shutdownNow();
    }
  }

  private ChannelCredentials holding(Identity own) throws IOException {
    return trusting().keyManager(own.certificate().toFile(), own.privateKey().toFile()).build();
  }

  private TlsChannelCredentials.Builder trusting() throws IOException {
    return TlsChannelCredentials.newBuilder().trustManager(secrets.peer().certificate().toFile());
  }

  private String address() {
    return catalog().node("west-1").orElseThrow().getAddress();
  }

  private Catalog catalog() {
    return cluster.node("west-1").access().catalog();
  }
}
