package io.orrery.replication.raft;

import com.google.protobuf.UnsafeByteOperations;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.RaftCall;
import io.orrery.replication.Monotonic;
import io.orrery.replication.net.PeerNetwork;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;

/** Carries one replica's outgoing Raft calls over the node's {@link PeerNetwork}. */
public final class RatisTransport implements RaftServerRpc, ServerFactory {
  private static final String PARAMETER = "orrery.transport";
  private static final long SNAPSHOT_CHUNK_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** Ratis instantiates this by name. */
  public static final class Type implements RpcType {
    @Override
    public String name() {
      return Type.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
      return parameters.getNonNull(PARAMETER, RatisTransport.class);
    }
  }

  /** Told of each append that a follower took as coming from its leader. */
  interface Recognition {
    void onRecognised(RaftPeerId follower, long term, long sentAt);
  }

  private final PeerNetwork network;
  private final long timeoutNanos;
  private final Recognition recognition;
  private final Map<RaftPeerId, LogAppender> appenders = new ConcurrentHashMap<>();
  private final Set<RaftPeerId> full = ConcurrentHashMap.newKeySet();
  private volatile long sentSnapshotAt;
  private volatile long askedForVoteAt;

  RatisTransport(PeerNetwork network, long timeoutNanos, Recognition recognition) {
    this.network = network;
    this.timeoutNanos = timeoutNanos;
    this.recognition = recognition;
  }

  Parameters parameters() {
    Parameters parameters = new Parameters();
    parameters.put(PARAMETER, this, RatisTransport.class);
    return parameters;
  }

  /** What sends to each follower, while this replica leads. */
  Collection<LogAppender> appenders() {
    return appenders.values();
  }

  /** The other replicas that were out of space when they last answered. */
  Set<RaftPeerId> full() {
    return full;
  }

  /** When a follower last took a piece of the checkpoint. */
  long sentSnapshotAt() {
    return sentSnapshotAt;
  }

  long askedForVoteAt() {
    return askedForVoteAt;
  }

  @Override
  public LogAppender newLogAppender(
      RaftServer.Division server, LeaderState state, FollowerInfo to) {
    LogAppender appender = LogAppender.newLogAppenderDefault(server, state, to);
    appenders.values().removeIf(old -> old.getLeaderState() != state);
    appenders.put(to.getId(), appender);
    return appender;
  }

  @Override
  public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request)
      throws IOException {
    RaftPeerId follower = RaftPeerId.valueOf(request.getServerRequest().getReplyId());
    AppendEntriesRequestProto sent = full.contains(follower) ? FullDisk.lighten(request) : request;
    long sentAt = Monotonic.now();
    AppendEntriesReplyProto reply =
        AppendEntriesReplyProto.parseFrom(
            call(RaftCall.Kind.APPEND, request.getServerRequest(), sent, timeoutNanos));
    if (reply.getResult() != AppendEntriesReplyProto.AppendResult.NOT_LEADER) {
      recognition.onRecognised(follower, request.getLeaderTerm(), sentAt);
    }
    if (reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS
        && request.getEntriesCount() > 0
        && reply.getMatchIndex() < 0) {
      // The follower is there but took nothing. Ratis will pause and offer the same entries again.
      LogAppender appender = appenders.get(follower);
      if (appender != null) {
        appender.getFollower().updateLastRpcResponseTime();
      }
      throw new IOException(follower + " is out of space");
    }
    return reply;
  }

  @Override
  public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
    askedForVoteAt = Monotonic.now();
    return RequestVoteReplyProto.parseFrom(
        call(RaftCall.Kind.VOTE, request.getServerRequest(), request, timeoutNanos));
  }

  @Override
  public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request)
      throws IOException {
    byte[] reply =
        call(RaftCall.Kind.SNAPSHOT, request.getServerRequest(), request, SNAPSHOT_CHUNK_NANOS);
    sentSnapshotAt = Monotonic.now();
    return InstallSnapshotReplyProto.parseFrom(reply);
  }

  @Override
  public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
      throws IOException {
    return StartLeaderElectionReplyProto.parseFrom(
        call(RaftCall.Kind.START_ELECTION, request.getServerRequest(), request, timeoutNanos));
  }

  private byte[] call(
      RaftCall.Kind kind, RaftRpcRequestProto header, MessageLite request, long nanos)
      throws IOException {
    RaftPeerId to = RaftPeerId.valueOf(header.getReplyId());
    RaftCall.Builder call =
        RaftCall.newBuilder()
            .setSerial(PeerIds.serial(to))
            .setKind(kind)
            .setRequest(UnsafeByteOperations.unsafeWrap(request.toByteArray()));
    try {
      Frame answer = network.call(PeerIds.node(to), Frame.newBuilder().setRaft(call), nanos).get();
      if (answer.getDiskFull()) {
        full.add(to);
      } else {
        full.remove(to);
      }
      return answer.getRaftReply().toByteArray();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("stopped while calling " + to);
    } catch (ExecutionException e) {
      if (kind == RaftCall.Kind.SNAPSHOT) {
        // Ratis starts a failed transfer again at once, and would spin on a follower that is down.
        LockSupport.parkNanos(timeoutNanos / 8);
      }
      throw new IOException(e.getCause());
    }
  }

  @Override
  public RaftServerRpc newRaftServerRpc(RaftServer server) {
    return this;
  }

  @Override
  public RpcType getRpcType() {
    return new Type();
  }

  /** Peers are addressed by id, so this only labels the replica in Ratis's own records. */
  @Override
  public InetSocketAddress getInetSocketAddress() {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  }

  // The network keeps its own directory and connections, and outlives the replica.

  @Override
  public void addRaftPeers(Collection<RaftPeer> peers) {}

  @Override
  public void handleException(RaftPeerId peer, Exception failure, boolean reconnect) {}

  @Override
  public void start() {}

  @Override
  public void close() {}
}
