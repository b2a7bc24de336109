package io.orrery.replication.raft;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.common.base.Throwables;
import com.google.protobuf.UnsafeByteOperations;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.RaftCall;
import io.orrery.replication.Mailbox;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.exceptions.RaftException;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;

/** Hands one replica's incoming calls to Ratis, in order and off the event loop: they may block. */
final class RaftInbox {
  private static final int MAX_BACKLOG = 64;

  private final RaftServer server;
  private final Checkpoints checkpoints;
  private final QuickElection election;
  private final BooleanSupplier refusesEntries;
  private final Consumer<Throwable> onFailure;
  private final Mailbox mailbox;
  private volatile boolean failed;
  private volatile long catchUpIndex = Long.MAX_VALUE;

  RaftInbox(
      RaftServer server,
      Checkpoints checkpoints,
      QuickElection election,
      BooleanSupplier refusesEntries,
      Consumer<Throwable> onFailure,
      Executor workers) {
    this.server = server;
    this.checkpoints = checkpoints;
    this.election = election;
    this.refusesEntries = refusesEntries;
    this.onFailure = onFailure;
    mailbox = new Mailbox(workers, () -> {}, onFailure);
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
                            .setDiskFull(refusesEntries.getAsBoolean())
                            .setRaftReply(UnsafeByteOperations.unsafeWrap(reply.toByteArray()))));
  }

  private CompletableFuture<Frame.Builder> inTurn(Callable<CompletableFuture<Frame.Builder>> work) {
    if (failed || mailbox.backlog() > MAX_BACKLOG) {
      return failedFuture(new IOException("the replica has failed, or is not keeping up"));
    }
    return CompletableFuture.supplyAsync(() -> started(work), mailbox)
        .thenCompose(answer -> answer);
  }

  private CompletableFuture<? extends MessageLite> pass(RaftCall call) throws IOException {
    byte[] request = call.getRequest().toByteArray();
    return switch (call.getKind()) {
      case APPEND -> append(AppendEntriesRequestProto.parseFrom(request));
      case VOTE -> {
        RequestVoteRequestProto vote = RequestVoteRequestProto.parseFrom(request);
        yield recordingTerm(() -> completedFuture(server.requestVote(vote)));
      }
      case SNAPSHOT -> {
        requireSpace();
        yield completedFuture(install(InstallSnapshotRequestProto.parseFrom(request)));
      }
      case START_ELECTION -> {
        requireSpace();
        yield completedFuture(
            server.startLeaderElection(StartLeaderElectionRequestProto.parseFrom(request)));
      }
      case UNRECOGNIZED -> throw new IOException("unknown kind of Raft call");
    };
  }

  private CompletableFuture<? extends MessageLite> append(AppendEntriesRequestProto request) {

    if (catchUpIndex == Long.MAX_VALUE) {
      // A leader that has only just restarted does not yet know what is committed.
      catchUpIndex =
          Math.max(request.getPreviousLog().getIndex(), request.getCommitInfos(0).getCommitIndex());
    }
    AppendEntriesRequestProto taken =
        refusesEntries.getAsBoolean() ? FullDisk.lighten(request) : request;
    return recordingTerm(() -> server.appendEntriesAsync(taken));
  }

  /**
   * When Ratis cannot write down a new term, it fails the one call and then acts in that term,
   * which a restart would forget.
   */
  private <R> CompletableFuture<R> recordingTerm(Callable<CompletableFuture<R>> call) {
    return started(call)
        .whenComplete(
            (done, failure) -> {
              Throwable cause = failure == null ? null : Throwables.getRootCause(failure);
              if (cause instanceof IOException && !(cause instanceof RaftException)) {
                failed = true;
                onFailure.accept(cause);
              }
            });
  }

  private static <R> CompletableFuture<R> started(Callable<CompletableFuture<R>> call) {
    try {
      return call.call();
    } catch (Exception e) {
      return failedFuture(e);
    }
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
