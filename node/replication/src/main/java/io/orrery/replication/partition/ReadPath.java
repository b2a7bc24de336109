package io.orrery.replication.partition;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.proto.peer.Position;
import io.orrery.protocol.PartitionProtocol;
import io.orrery.protocol.Policies;
import io.orrery.protocol.ReadDemand;
import io.orrery.protocol.ReadWindow;
import io.orrery.replication.Monotonic;
import io.orrery.replication.NodeResources;
import io.orrery.replication.raft.RaftReplica;
import io.orrery.storage.ReplicaStore;
import io.orrery.storage.StorageException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Serves a replica's reads. One that the leader's published window, or its level, allows is read on
 * the caller's thread when the data is in memory; any other first goes through the leader.
 */
final class ReadPath {
  /** What the read path needs of the replica. */
  interface Host {
    ReplicaStore store();

    /** Null while the replica should serve nothing of its own accord. */
    @Nullable ReadWindow window();

    /** Runs an action in the mailbox if this replica leads, or else completes the reply. */
    void asLeader(CompletableFuture<PartitionReply> reply, Consumer<PartitionLeader> action);

    void renewLease();

    void onFailure(Throwable cause);
  }

  private final Host host;
  private final Evaluator evaluator;
  private final NodeResources resources;

  ReadPath(Host host, Evaluator evaluator, NodeResources resources) {
    this.host = host;
    this.evaluator = evaluator;
    this.resources = resources;
  }

  void serve(PartitionCall call, CompletableFuture<PartitionReply> reply) {
    ReplicaStore store = host.store();
    long rewinds = store.rewinds();
    ReadWindow window = host.window();
    ReplicaState applied = store.applied().getReplica();
    if (window != null
        && applied.getCopyId() == 0
        && Sessions.firstUnmet(applied, call, false).getLsn() == 0
        && admits(window, call)) {
      new Read(call, reply, store, rewinds, window.globalLsn(), false).start();
    } else {
      host.asLeader(reply, leader -> askLeader(leader.protocol(), call, reply, false));
    }
  }

  private boolean admits(ReadWindow window, PartitionCall call) {
    if (!call.getLeaderOnly()
        && !call.getWriterOnly()
        && !Policies.needsMembership(call.getLevel())) {
      return true;
    }
    long now = Monotonic.now();
    if (!window.admits(call.getLevel(), call.getWriterOnly(), now)) {
      return false;
    }
    if (window.leaderUntil() - now < RaftReplica.LEASE_NANOS / 2) {
      host.renewLease();
    }
    return true;
  }

  private void askLeader(
      PartitionProtocol protocol,
      PartitionCall call,
      CompletableFuture<PartitionReply> reply,
      boolean sessionLost) {
    ReplicaStore store = host.store();
    long rewinds = store.rewinds();
    Position session = Sessions.firstUnmet(protocol.applied(), call, sessionLost);
    protocol.awaitRead(
        new ReadDemand(call.getLevel(), session, call.getWriterOnly() || sessionLost),
        verdict -> {
          boolean excused = verdict == Redirect.SESSION_LOST && !call.getFailOnLostSession();
          if (verdict != Redirect.NONE && !excused) {
            reply.complete(Replies.redirect(verdict));
          } else if (session.getLsn() != 0) {
            // That settles one of the session's positions; there may be another.
            host.asLeader(
                reply, leader -> askLeader(leader.protocol(), call, reply, sessionLost || excused));
          } else {
            new Read(call, reply, store, rewinds, protocol.window().globalLsn(), sessionLost)
                .start();
          }
        });
  }

  /** A read that has been admitted. */
  private final class Read {
    private final PartitionCall call;
    private final CompletableFuture<PartitionReply> reply;
    private final ReplicaStore store;
    private final long rewinds;
    private final long globalLsn;
    private final boolean sessionLost;

    Read(
        PartitionCall call,
        CompletableFuture<PartitionReply> reply,
        ReplicaStore store,
        long rewinds,
        long globalLsn,
        boolean sessionLost) {
      this.call = call;
      this.reply = reply;
      this.store = store;
      this.rewinds = rewinds;
      this.globalLsn = globalLsn;
      this.sessionLost = sessionLost;
    }

    void start() {
      try {
        PartitionReply.Builder found = evaluator.readAtOnce(call, store.records());
        if (found != null) {
          finish(found);
        } else {
          (call.getQuery().getScripted() ? resources.scripts() : resources.readers())
              .execute(this::readFromDisk);
        }
      } catch (RejectedExecutionException overloaded) {
        reply.complete(Replies.redirect(Redirect.THROTTLED));
      } catch (StorageException e) {
        fail(e);
      }
    }

    private void readFromDisk() {
      try {
        finish(evaluator.read(call, store.records()));
      } catch (StorageException e) {
        fail(e);
      } catch (RuntimeException e) {
        reply.completeExceptionally(e);
      }
    }

    private void finish(PartitionReply.Builder found) {
      ReplicaState seen = store.upcoming();
      long seenLsn = seen.getLsn();
      if (call.hasRead()) {
        seenLsn = found.getItemsCount() > 0 ? found.getItems(0).getLsn() : store.lastRemovalLsn();
      }
      // After a Strong read the session must name nothing that a failover could lose.
      long position =
          call.getLevel() == ConsistencyLevel.STRONG && !sessionLost
              ? Math.max(seenLsn, Math.min(globalLsn, seen.getLsn()))
              : seen.getLsn();
      PartitionReply answer = Replies.at(found, seen, position).setSessionLost(sessionLost).build();
      if (rewound()) {
        reply.complete(Replies.redirect(Redirect.BUSY));
      } else if (call.getLevel() != ConsistencyLevel.STRONG || seenLsn <= globalLsn) {
        reply.complete(answer);
      } else {
        awaitGlobal(seenLsn, answer);
      }
    }

    private void awaitGlobal(long lsn, PartitionReply answer) {
      host.asLeader(
          reply,
          leader ->
              leader
                  .protocol()
                  .awaitGlobal(
                      lsn,
                      verdict ->
                          reply.complete(
                              verdict == Redirect.NONE && !rewound()
                                  ? answer
                                  : Replies.redirect(Redirect.BUSY))));
    }

    /** What was checked before the read, or seen in it, may have been rolled back since. */
    private boolean rewound() {
      return rewinds % 2 != 0 || store.rewinds() != rewinds || !store.equals(host.store());
    }

    private void fail(StorageException cause) {
      if (cause.kind() != StorageException.Kind.CLOSED) {
        host.onFailure(cause);
      }
      reply.complete(Replies.redirect(Redirect.NOT_LEADER));
    }
  }
}
