package io.orrery.protocol;

import static java.util.Objects.requireNonNull;

import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Step;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.proto.peer.Position;
import io.orrery.proto.peer.RegionMessage;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A leader's side of multi-region writes: the ones that its region takes, and as hub the verdicts.
 */
public final class TentativeWrites {
  /** The disk's own guard bounds their size. */
  private static final int MOST_UNCONFIRMED = 10_000_000;

  /** A hub sends something every second. */
  private static final long CONTACT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Seat seat;
  private final LeaderLog log;
  private final PartitionProtocol protocol;
  private final Receiver receiver;
  private final Offerer offerer;
  private final Waiters awaitingApply = new Waiters();

  TentativeWrites(Seat seat, LeaderLog log, PartitionProtocol protocol, Receiver receiver) {
    this.seat = seat;
    this.log = log;
    this.protocol = protocol;
    this.receiver = receiver;
    offerer = new Offerer(seat, log);
  }

  /**
   * Whether a write is tentative here just now. On a hub it is only while it may confirm nothing.
   */
  public boolean active() {
    Topology topology = protocol.topology();
    int origin = origin(topology);
    if (origin == 0
        || log.copying()
        || Outboxes.hidden(log.tail())
        || Splits.seals(topology, seat.partition())) {
      return false;
    }
    Writer writer = protocol.writer();
    return (writer == null || !writer.open() || writer.sealed() || writer.leaseLapsed())
        && hasCounter(log.applied(), origin)
        && hasCounter(log.tail(), origin);
  }

  /** Whether one more may be evaluated, given that they are active. */
  public Redirect admit() {
    return log.isCongested() || Outboxes.backlog(log.tail()) >= MOST_UNCONFIRMED
        ? Redirect.THROTTLED
        : Redirect.NONE;
  }

  public long nextSequence() {
    return Outboxes.nextSequence(log.tail(), seat.group());
  }

  /** The items that are created next take the numbers above this. */
  public long lastItemNumber() {
    return Outboxes.lastItemNumber(log.tail(), seat.group());
  }

  /** Puts the outcome of a write that was just admitted into the outbox. */
  public Commit append(Commit.Builder outcome) {
    ReplicaState tail = log.tail();
    Commit commit =
        outcome
            .setOrigin(origin(protocol.topology()))
            .setLsn(nextSequence())
            .setGeneration(tail.getGeneration())
            .build();
    log.add(Step.newBuilder().setSenderEpoch(tail.getFence()).setTentative(commit).build());
    return commit;
  }

  /** Gives NONE once the region's Raft group holds the outbox up to here, or else UNKNOWN. */
  public void awaitDurable(long sequence, Consumer<Redirect> verdict) {
    awaitingApply.add(
        sequence, seat.now() + 3 * Topologies.leaseNanos(protocol.topology()), verdict);
  }

  /** Whether waiting for a position that this region lacks is hopeless, at least for now. */
  public boolean outOfReach(Position position) {
    Writer writer = protocol.writer();
    if (writer != null) {
      return writer.hasLost(position);
    }
    return History.discarded(log.applied(), position)
        || seat.now() - receiver.heardAt()
            > CONTACT_NANOS + Topologies.leaseNanos(protocol.topology());
  }

  /** The commit that this leader, as hub, is to decide now, if any. */
  public @Nullable Commit nextOffer() {
    Writer writer = protocol.writer();
    return writer == null || protocol.admitCommit() != Redirect.NONE
        ? null
        : writer.intake().next();
  }

  /** Logs the verdict on the commit that {@link #nextOffer} has just given. */
  public Commit decide(Commit offer, Commit.Builder outcome) {
    return requireNonNull(protocol.writer()).intake().decide(offer, outcome);
  }

  /** Whether the region has stopped taking them, but the hub has yet to decide some. */
  boolean draining() {
    return log.hasTentative() && origin(protocol.topology()) == 0;
  }

  void onMessage(String from, RegionMessage message) {
    Writer writer = protocol.writer();
    if (message.hasDecided()) {
      offerer.onDecided(message.getDecided());
    } else if (writer != null) {
      writer.intake().onOffer(from, message.getTentative());
    }
  }

  void advance() {
    String hub = protocol.topology().getWriteRegion();
    if (!hub.equals(seat.region())) {
      // A replica set that has started again tells the hub so, or sessions would wait for the
      // writes of the one before.
      if (!log.tail().hasOutbox() && active()) {
        append(Commit.newBuilder());
      }
      offerer.pump(hub);
    }
    awaitingApply.reached(log.applied().getOutbox().getLast());
    awaitingApply.expire(seat.now(), Redirect.UNKNOWN);
  }

  void close() {
    awaitingApply.failAll(Redirect.UNKNOWN);
  }

  /** Zero unless the topology lets this region write. */
  private int origin(Topology topology) {
    return !topology.getEnforced().getMultiWrite()
        ? 0
        : Topologies.region(topology, seat.region())
            .filter(region -> region.getEstablished() && !region.getLeaving())
            .map(Region::getOrigin)
            .orElse(0);
  }

  private static boolean hasCounter(ReplicaState state, int origin) {
    int epochs = state.getEpochsCount();
    return epochs > 0 && state.getEpochs(epochs - 1).getOriginsList().contains(origin);
  }
}
