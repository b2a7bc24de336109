package io.orrery.replication.raft;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.orrery.replication.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Feeds Ratis's committed entries to a {@link ReplicatedState}, and checkpoints it. */
final class GroupStateMachine extends BaseStateMachine {
  private static final Logger LOG = LoggerFactory.getLogger(GroupStateMachine.class);
  private static final CompletableFuture<Message> APPLIED = completedFuture(Message.EMPTY);

  /** What Ratis keeps in memory and on disk for an entry, beyond its content. */
  private static final int ENTRY_OVERHEAD_BYTES = 512;

  private final ReplicatedState state;
  private final RaftReplica.Listener listener;
  private final Checkpoints checkpoints;
  private final Path staging;
  private final AtomicLong bytesSinceCheckpoint = new AtomicLong();
  private ReplicatedState.@Nullable Entry staged;
  private volatile boolean paused;
  private volatile @Nullable RaftPeerId lastLeader;
  private @Nullable Throwable failure;

  GroupStateMachine(Path folder, ReplicatedState state, RaftReplica.Listener listener) {
    this.state = state;
    this.listener = listener;
    checkpoints = new Checkpoints(folder);
    staging = folder.resolve("staging");
  }

  long bytesSinceCheckpoint() {
    return bytesSinceCheckpoint.get();
  }

  /** The slow half of a checkpoint, which runs beside applying; {@link #takeSnapshot} ends it. */
  void stageCheckpoint() throws IOException {
    synchronized (this) {
      staged = null;
    }
    bytesSinceCheckpoint.set(0);
    Folders.delete(staging);
    ReplicatedState.Entry last = state.checkpoint(staging);
    synchronized (this) {
      staged = last;
    }
  }

  /** Ratis purges its log up to the index returned, so that must be on disk already. */
  @Override
  public synchronized long takeSnapshot() throws IOException {
    SnapshotInfo latest = checkpoints.getLatestSnapshot();
    ReplicatedState.Entry last = staged;
    if (paused
        || last == null
        || last.index() > getLastAppliedTermIndex().getIndex()
        || last.index() <= (latest == null ? 0 : latest.getIndex())) {
      return RaftLog.INVALID_LOG_INDEX;
    }
    staged = null;
    checkpoints.publish(staging, last);
    return last.index();
  }

  @Override
  public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage)
      throws IOException {
    super.initialize(server, group, storage);
    checkpoints.init(storage);
    resumeFromCheckpoint();
  }

  /** Called just before a checkpoint from the leader replaces this replica's own. */
  @Override
  public synchronized void pause() {
    paused = true;
    try {
      checkpoints.syncIncoming();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized void reinitialize() {
    try {
      checkpoints.load();
      Folders.sync(requireNonNull(staging.getParent()));

      resumeFromCheckpoint();
    } catch (IOException | RuntimeException e) {
      fail(e);
    }
    paused = false;
  }

  @Override
  public LifeCycle.State getLifeCycleState() {
    return paused ? LifeCycle.State.PAUSED : LifeCycle.State.RUNNING;
  }

  @Override
  public Checkpoints getStateMachineStorage() {
    return checkpoints;
  }

  // Ratis goes on to the next entry after a failed future, so those are refused here.
  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    LogEntryProto entry = transaction.getLogEntry();
    if (failure == null && entry.getIndex() > state.appliedIndex()) {
      byte[] content = entry.getStateMachineLogEntry().getLogData().toByteArray();
      try {
        state.apply(new ReplicatedState.Entry(entry.getTerm(), entry.getIndex()), content);
      } catch (RuntimeException | Error e) {
        fail(e);
      }
    }
    if (failure != null) {
      return failedFuture(failure);
    }
    // One that the state had already counts too: it stays in the log until the next checkpoint.
    bytesSinceCheckpoint.addAndGet(entry.getSerializedSize() + ENTRY_OVERHEAD_BYTES);
    updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
    return APPLIED;
  }

  /** Logs on the winner and on the deposed, but not the first leader that a replica hears of. */
  @Override
  public void notifyLeaderChanged(RaftGroupMemberId self, RaftPeerId leader) {
    RaftPeerId before = lastLeader;
    lastLeader = leader;
    if (before != null && (leader.equals(self.getPeerId()) || before.equals(self.getPeerId()))) {
      LOG.info(
          "{} is elected to lead replica set {}, which {} led",
          PeerIds.node(leader),
          self.getGroupId().getUuid().getLeastSignificantBits(),
          PeerIds.node(before));
    }
  }

  @Override
  public void notifyLeaderReady() {
    listener.onLeadershipNews();
  }

  @Override
  public void notifyNotLeader(Collection<TransactionContext> pending) {
    listener.onLeadershipNews();
  }

  @Override
  public void notifyLogFailed(Throwable cause, LogEntryProto entry) {
    listener.onFailure(cause);
  }

  // Throwing instead would leave Ratis's applying thread spinning for ever, and a close waiting for
  // it, whenever that close had already begun.
  private void fail(Throwable cause) {
    failure = cause;
    listener.onFailure(cause);
  }

  private void resumeFromCheckpoint() throws IOException {
    SnapshotInfo snapshot = checkpoints.getLatestSnapshot();
    if (snapshot != null) {
      if (snapshot.getIndex() > state.appliedIndex()) {
        state.restore(checkpoints.folderOf(snapshot));
      }
      setLastAppliedTermIndex(snapshot.getTermIndex());
    }
  }
}
