package io.orrery.replication.raft;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.protobuf.UnsafeByteOperations;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.RaftCall;
import io.orrery.replication.Mailbox;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;

/** Hands one replica's incoming calls to Ratis, in order and off the event loop: they may block. */
final class RaftInbox {
  private static final int MAX_BACKLOG = 64;

  private final RaftServer server;
  private final Checkpoints checkpoints;
  private final QuickElection election;
  private final BooleanSupplier refusesEntries;
  private final Mailbox mailbox;
  private volatile long catchUpIndex = Long.MAX_VALUE;

  RaftInbox(
      RaftServer server,
      Checkpoints checkpoints,
      QuickElection election,
      BooleanSupplier refusesEntries,
      Mailbox mailbox) {
    this.server = server;
    this.checkpoints = checkpoints;
    this.election = election;
    this.refusesEntries = refusesEntries;
    this.mailbox = mailbox;
  }

  /** What the leader had committed when it first got through to this replica. */
  long catchUpIndex() {
    return catchUpIndex;
  }

  CompletableFuture<Frame.Builder> answerPoll() {
    return inTurn(() -> completedFuture(Frame.newBuilder().setElectionView(election.view())));
  }

  CompletableFuture<Frame.Builder> handle(RaftCall call) {
    return inTurn(
        () ->
            pass(call)
                .thenApply(
                    reply ->
                        Frame.newBuilder()
                            .setRaftReply(UnsafeByteOperations.unsafeWrap(reply.toByteArray()))));
  }

  private CompletableFuture<Frame.Builder> inTurn(Callable<CompletableFuture<Frame.Builder>> work) {
    if (mailbox.backlog() > MAX_BACKLOG) {
      return failedFuture(new IOException("the replica is not keeping up"));
    }
    return CompletableFuture.supplyAsync(
            () -> {
              try {
                return work.call();
              } catch (Exception e) {
                throw new CompletionException(e);
              }
            },
            mailbox)
        .thenCompose(answer -> answer);
  }

  private CompletableFuture<? extends MessageLite> pass(RaftCall call) throws IOException {
    byte[] request = call.getRequest().toByteArray();
    return switch (call.getKind()) {
      case APPEND -> append(AppendEntriesRequestProto.parseFrom(request));
      case VOTE -> completedFuture(server.requestVote(RequestVoteRequestProto.parseFrom(request)));
      case SNAPSHOT -> {
        requireSpace();
        yield completedFuture(install(InstallSnapshotRequestProto.parseFrom(request)));
      }
      case START_ELECTION ->
          completedFuture(
              server.startLeaderElection(StartLeaderElectionRequestProto.parseFrom(request)));
      case UNRECOGNIZED -> throw new IOException("unknown kind of Raft call");
    };
  }

  private CompletableFuture<? extends MessageLite> append(AppendEntriesRequestProto request)
      throws IOException {
    if (request.getEntriesList().stream().anyMatch(entry -> entry.hasStateMachineLogEntry())) {
      requireSpace();
    }
    if (catchUpIndex == Long.MAX_VALUE) {
      // A leader that has only just restarted does not yet know what is committed.
      catchUpIndex =
          Math.max(request.getPreviousLog().getIndex(), request.getCommitInfos(0).getCommitIndex());
    }
    return server.appendEntriesAsync(request);
  }

  private InstallSnapshotReplyProto install(InstallSnapshotRequestProto request)
      throws IOException {
    InstallSnapshotReplyProto reply = server.installSnapshot(request);
    if (reply.getResult() == InstallSnapshotResult.SUCCESS
        && request.getSnapshotChunk().getRequestIndex() == 0) {
      checkpoints.keepIncoming(request.getSnapshotChunk().getRequestId());
    }
    return reply;
  }

  private void requireSpace() throws IOException {
    if (refusesEntries.getAsBoolean()) {
      throw new IOException("the disk is full");
    }
  }
}
