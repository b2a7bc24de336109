package io.orrery.replication.raft;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.orrery.proto.peer.Frame;
import io.orrery.replication.Monotonic;
import io.orrery.replication.NodeResources;
import io.orrery.replication.net.PeerNetwork;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** The Raft replicas open on one node, and the calls that arrive for them. */
public final class RaftHost {
  private final PeerNetwork network;
  private final NodeResources resources;
  private final Map<Long, RaftInbox> inboxes = new ConcurrentHashMap<>();
  private final LongAdder elections = new LongAdder();
  private volatile boolean diskFull;
  private volatile long diskFullSince;

  public RaftHost(PeerNetwork network, NodeResources resources) {
    this.network = network;
    this.resources = resources;
    network.onCall(
        Frame.BodyCase.RAFT,
        (from, frame) ->
            deliver(frame.getRaft().getSerial(), inbox -> inbox.handle(frame.getRaft())));
    network.onCall(
        Frame.BodyCase.ELECTION_POLL,
        (from, frame) -> deliver(frame.getElectionPoll().getSerial(), RaftInbox::answerPoll));
  }

  public PeerNetwork network() {
    return network;
  }

  public NodeResources resources() {
    return resources;
  }

  public boolean diskFull() {
    return diskFull;
  }

  public void setDiskFull(boolean full) {
    if (full && !diskFull) {
      diskFullSince = Monotonic.now();
    }
    diskFull = full;
  }

  /** How many elections this node's replicas have won, apart from each group's first. */
  public long elections() {
    return elections.sum();
  }

  void countElection() {
    elections.increment();
  }

  long diskFullSince() {
    return diskFullSince;
  }

  void register(long serial, RaftInbox inbox) {
    inboxes.put(serial, inbox);
  }

  void unregister(long serial) {
    inboxes.remove(serial);
  }

  private CompletableFuture<Frame.Builder> deliver(
      long serial, Function<RaftInbox, CompletableFuture<Frame.Builder>> delivery) {
    RaftInbox inbox = inboxes.get(serial);
    return inbox == null
        ? failedFuture(new IOException("replica " + serial + " is not open"))
        : delivery.apply(inbox);
  }
}
