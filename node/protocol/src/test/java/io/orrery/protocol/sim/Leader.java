package io.orrery.protocol.sim;

import static io.orrery.protocol.sim.Scheduler.MILLI;

import io.orrery.proto.api.Policy;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Step;
import io.orrery.proto.peer.LeaderReport;
import io.orrery.proto.peer.RegionMessage;
import io.orrery.protocol.Authority;
import io.orrery.protocol.Effects;
import io.orrery.protocol.PartitionProtocol;
import io.orrery.protocol.ReadWindow;
import io.orrery.protocol.Seat;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Drives one {@link PartitionProtocol} as a node does, for one Raft term. */
final class Leader implements Effects {
  private static final long TICK = 50 * MILLI;

  /** A read window, and the promise that stood when it was published. */
  record Published(ReadWindow window, Policy promise) {}

  final RaftGroup group;
  final Node node;
  final long term;
  final PartitionProtocol protocol;

  /** Clients' commits that the store does not show yet, oldest first. */
  final Deque<Commit> pending = new ArrayDeque<>();

  private final Cluster cluster;
  private final Scheduler scheduler;
  private final Map<Place, Node> lastHeardFrom = new EnumMap<>(Place.class);
  private Store store;
  private Published published = new Published(ReadWindow.CLOSED, Policy.getDefaultInstance());
  private boolean confirming;
  private boolean closed;

  Leader(Cluster cluster, RaftGroup group, Node node, long term, Store applied) {
    this.cluster = cluster;
    this.group = group;
    this.node = node;
    this.term = term;
    scheduler = cluster.scheduler;
    store = applied;
    long id = scheduler.between(1, Long.MAX_VALUE / 2);
    protocol =
        new PartitionProtocol(
            new Seat(group.id, group.place.region, group.set.getGroup(), 1, id, node::clock, this),
            applied.state(),
            Store.ledger(
                () -> store, cluster.setup.pageSize(), cluster.tree(group.partition).outboxes),
            node.authority());
  }

  void start() {
    node.leaders.add(this);
    tick();
  }

  Store store() {
    return store;
  }

  Published published() {
    return published;
  }

  Policy promise() {
    return node.authority().topology().getPromised();
  }

  /** The commit that last wrote an item, pending or not. */
  long currentLsn(int item) {
    long lsn = store.head().item(item).lsn();
    for (Commit commit : pending) {
      if (commit.getMutationsCount() > 0 && commit.getMutations(0).getItem().getNumber() == item) {
        lsn = commit.getLsn();
      }
    }
    return lsn;
  }

  LeaderReport report() {
    return protocol.report().setGroup(group.set.getGroup()).setTerm(term).build();
  }

  /** Hands the protocol an event after a delay, unless the term has ended by then. */
  void after(long delay, Runnable event) {
    node.after(delay, () -> handle(event));
  }

  void onAuthority(Authority authority) {
    if (group.isRetiredOn(node)) {
      close();
    }
    handle(() -> protocol.onAuthority(authority));
  }

  void close() {
    if (!closed) {
      vanish();
      protocol.close();
    }
  }

  /** Ends without a word to anyone who waits. */
  void vanish() {
    closed = true;
    node.leaders.remove(this);
  }

  @Override
  public void propose(List<Step> steps) {
    long sentAt = node.clock();
    group.replicate(
        this,
        steps,
        () -> {
          Store committed = group.store();
          after(0, () -> apply(steps, committed, sentAt));
        });
  }

  @Override
  public void confirmLeadership() {
    if (!confirming) {
      confirming = true;
      long sentAt = node.clock();
      group.replicate(this, List.of(), () -> after(0, () -> onConfirmed(sentAt)));
    }
  }

  @Override
  public void send(String region, RegionMessage message) {
    Node known = lastHeardFrom.get(Place.of(region));
    if (known == null) {
      broadcast(region, message);
    } else {
      send(known, message);
    }
  }

  @Override
  public void broadcast(String region, RegionMessage message) {
    cluster.nodes(Place.of(region)).forEach(replica -> send(replica, message));
  }

  private void send(Node to, RegionMessage message) {
    cluster.network.send(
        node,
        to,
        () -> {
          for (Leader leader : to.leaders) {
            if (leader.group.id == group.id) {
              leader.receive(node, message);
            }
          }
        });
  }

  private void receive(Node from, RegionMessage message) {
    scheduler.trace(() -> from + " to " + node + ": " + Traces.line(message));
    lastHeardFrom.put(from.place, from);
    handle(() -> protocol.onMessage(from.place.region, message));
  }

  private void onConfirmed(long sentAt) {
    confirming = false;
    protocol.onConfirmed(sentAt + RaftGroup.LEADER_LEASE);
  }

  // The store shows an entry a little before the protocol is told.
  private void apply(List<Step> steps, Store committed, long sentAt) {
    store = committed;
    for (Step step : steps) {
      if (step.hasCommit() && step.getCommit() == pending.peek()) {
        pending.remove();
      }
    }
    protocol.onConfirmed(sentAt + RaftGroup.LEADER_LEASE);
    after(
        scheduler.millis(0, scheduler.chance(cluster.slowDiskRate) ? 50 : 1), protocol::onApplied);
  }

  private void handle(Runnable event) {
    if (closed) {
      return;
    }
    event.run();
    if (scheduler.chance(0.9)) {
      advance();
    } else {
      // Lets other events into the same batch.
      node.after(scheduler.millis(0, 2), this::advance);
    }
  }

  private void advance() {
    if (!closed) {
      decideOffers();
      protocol.advance();
      published = new Published(protocol.window(), promise());
    }
  }

  private void decideOffers() {
    for (Commit offer; (offer = protocol.tentative().nextOffer()) != null; ) {
      Commit.Builder verdict = Commit.newBuilder();
      for (Mutation mutation : offer.getMutationsList()) {
        int item = (int) mutation.getItem().getNumber();
        verdict.addMutations(
            Mutation.newBuilder()
                .setItem(Item.newBuilder().setNumber(item).setLsn(currentLsn(item))));
      }
      pending.add(
          protocol.tentative().decide(offer, verdict.setTimestampMillis(scheduler.now() / MILLI)));
    }
  }

  private void tick() {
    if (closed) {
      return;
    }
    if (scheduler.chance(cluster.trimRate)) {
      long wanted = scheduler.chance(0.5) ? protocol.shouldKeepAbove() : Long.MAX_VALUE;
      protocol.trim(Math.min(wanted, protocol.mustKeepAbove()));
    }
    advance();
    node.after(TICK, this::tick);
  }
}
