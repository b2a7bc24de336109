package io.orrery.protocol;

import static java.util.Objects.requireNonNull;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.Policy;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Step;
import io.orrery.proto.peer.LeaderReport;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.proto.peer.Position;
import io.orrery.proto.peer.RegionMessage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the leader of one partition decides, in one region, during one Raft term.
 *
 * <p>The caller creates it once the previous leader's lease has been waited out, feeds it events
 * from one thread at a time, and calls {@link #advance} after them and every few tens of
 * milliseconds. Once the partition has been split, it must not be told of that or any later
 * topology.
 */
public final class PartitionProtocol {

  private final Seat seat;
  private final LeaderLog log;
  private final Receiver receiver;
  private final Holdings holdings;
  private final ReadGate reads;
  private final TentativeWrites tentative;
  private final Waiters awaitingDurable = new Waiters();
  private final Waiters awaitingGlobal = new Waiters();
  private Authority authority;
  private @Nullable Writer writer;
  private @Nullable Promotion promotion;
  private long streams;

  public PartitionProtocol(Seat seat, ReplicaState applied, Ledger ledger, Authority authority) {
    this.seat = seat;
    this.authority = authority;
    log = new LeaderLog(applied, ledger, seat.effects());
    receiver = new Receiver(seat, log);
    holdings = new Holdings(seat, log);
    reads = new ReadGate(log, new Standing());
    tentative = new TentativeWrites(seat, log, this, receiver);
    streams = seat.id();
    String writeRegion = topology().getWriteRegion();
    if (!writeRegion.equals(seat.region())) {
      seat.effects()
          .broadcast(
              writeRegion, seat.message(0, 0).setAnnounce(Nothing.getDefaultInstance()).build());
    }
    takeRole();
  }

  public void onAuthority(Authority next) {
    authority = next;
    takeRole();
  }

  /** No other replica of this region will act as leader before the given time. */
  public void onConfirmed(long until) {
    log.onConfirmed(until);
  }

  /** The entry last proposed has been applied to this replica. */
  public void onApplied() {
    if (log.onApplied().stream().anyMatch(step -> step.hasRollback() || step.hasCopy())) {
      // What these reads saw may be gone.
      awaitingGlobal.failAll(Redirect.BUSY);
    }
  }

  public void onMessage(String fromRegion, RegionMessage message) {
    switch (message.getBodyCase()) {
      case PROBE, APPEND, QUERY, ROLLBACK, COPY ->
          receiver.onRequest(fromRegion, message, topology().getWriterSince());
      case HOLDS -> holdings.onMessage(fromRegion, message);
      case TENTATIVE, DECIDED -> tentative.onMessage(fromRegion, message);
      default -> onAnswer(fromRegion, message);
    }
    takeRole();
  }

  /** Does whatever the events so far, and the time, have made due. */
  public void advance() {
    if (promotion != null && promotion.pump()) {
      Topology topology = topology();
      beginWriting(topology, History.firstLsnAfterLoss(topology.getEpoch()));
    }
    if (writer != null) {
      writer.pump();
      awaitingDurable.reached(writer.durableLsn());
      if (writer.strong() && writer.leaseLapsed()) {
        awaitingDurable.failAll(Redirect.UNKNOWN);
      }
    }
    tentative.advance();
    receiver.raiseGlobal(holdings.exchange());
    long now = seat.now();
    awaitingDurable.expire(now, Redirect.UNKNOWN);
    reads.reconsider(now);
    awaitingGlobal.reached(globalLsn());
    awaitingGlobal.expire(now, Redirect.BUSY);
    log.proposeQueued();
  }

  public TentativeWrites tentative() {
    return tentative;
  }

  /** The state once everything proposed so far has been applied. */
  public ReplicaState tail() {
    return log.tail();
  }

  public ReplicaState applied() {
    return log.applied();
  }

  /**
   * Whether this leader speaks for the write region, so that it can look up a request's outcome.
   */
  public Redirect admitRetry() {
    Redirect role = admitWriter();
    // The region's own tentative writes come first.
    return role == Redirect.NONE && log.hasTentative() ? Redirect.BUSY : role;
  }

  private Redirect admitWriter() {
    // Until its turn is open, commits that the caller has never seen may still be on their way.
    if (takingOver()) {
      return Redirect.BUSY;
    }
    if (writer == null) {
      return Redirect.NOT_WRITE_REGION;
    }
    return writer.leaseLapsed() ? Redirect.NO_LEASE : Redirect.NONE;
  }

  /** Whether a write may be evaluated now. THROTTLED is worth holding it for a while. */
  public Redirect admitWrite() {
    Redirect role = admitRetry();
    return role == Redirect.NONE ? admitCommit() : role;
  }

  Redirect admitCommit() {
    Redirect role = admitWriter();
    if (role != Redirect.NONE) {
      return role;
    }
    Writer active = requireNonNull(writer);
    if (active.sealed()) {
      return Redirect.BUSY;
    }
    return active.mustHold() || log.isCongested() ? Redirect.THROTTLED : Redirect.NONE;
  }

  /** Logs the outcome of a write that was just admitted, at the LSN after the tail. */
  public Commit append(Commit.Builder outcome) {
    return requireNonNull(writer).append(outcome);
  }

  /** Gives NONE once the log up to an LSN may be acknowledged, or else UNKNOWN. */
  public void awaitDurable(long lsn, Consumer<Redirect> verdict) {
    awaitingDurable.add(lsn, seat.now() + 3 * Topologies.leaseNanos(topology()), verdict);
  }

  /**
   * Gives NONE once a write that was just admitted and refused may be told so. A refusal is a read:
   * what it saw must be as safe as a write, and this must have been the leader.
   *
   * @param local it was evaluated as a tentative write
   */
  public void awaitRefusal(boolean local, Consumer<Redirect> verdict) {
    long seen = local ? log.tail().getOutbox().getLast() : log.tail().getLsn();
    Consumer<Redirect> told = safe -> verdict.accept(safe == Redirect.NONE ? safe : Redirect.BUSY);
    awaitRead(
        new ReadDemand(ConsistencyLevel.SESSION, Position.getDefaultInstance(), !local),
        confirmed -> {
          if (confirmed != Redirect.NONE) {
            told.accept(confirmed);
          } else if (local) {
            tentative.awaitDurable(seen, told);
          } else {
            awaitDurable(seen, told);
          }
        });
  }

  /** Gives NONE when the read may go ahead on the applied state. */
  public void awaitRead(ReadDemand demand, Consumer<Redirect> verdict) {
    long now = seat.now();
    reads.admit(demand, now, now + Topologies.leaseNanos(topology()) / 2, verdict);
  }

  /** Gives NONE once every member holds what a Strong read has just seen. */
  public void awaitGlobal(long lsn, Consumer<Redirect> verdict) {
    awaitingGlobal.add(lsn, seat.now() + Topologies.leaseNanos(topology()), verdict);
  }

  public ReadWindow window() {
    Standing standing = new Standing();
    if (standing.takingOver() || log.copying()) {
      return ReadWindow.CLOSED;
    }
    long leader = log.confirmedUntil();
    return new ReadWindow(
        leader,
        Math.min(leader, standing.localUntil(ConsistencyLevel.BOUNDED_STALENESS)),
        Math.min(leader, standing.localUntil(ConsistencyLevel.STRONG)),
        writer != null,
        globalLsn());
  }

  /**
   * The change log above this LSN holds writes that a failover could still lose, and that the
   * conflicts feed would then need, or that no other region has.
   */
  public long mustKeepAbove() {
    return writer != null ? Math.min(writer.globalLsn(), writer.soleCopyAbove()) : globalLsn();
  }

  /** The change log above this LSN is on its way to another region. */
  public long shouldKeepAbove() {
    return writer != null ? writer.wantedAbove() : Long.MAX_VALUE;
  }

  /** Drops the change log up to an LSN that is no higher than {@link #mustKeepAbove}. */
  public void trim(long throughLsn) {
    ReplicaState tail = log.tail();
    // Replicas fork at any time after a seal, and must all start alike.
    if (throughLsn > tail.getTrimmedLsn()
        && throughLsn <= mustKeepAbove()
        && !Splits.seals(tail.getRule(), seat.partition())) {
      log.add(Step.newBuilder().setSenderEpoch(tail.getFence()).setTrimThrough(throughLsn).build());
    }
  }

  /** This leader's part of a heartbeat. The caller adds what it knows of the Raft group. */
  public LeaderReport.Builder report() {
    ReplicaState applied = log.applied();
    LeaderReport.Builder report =
        LeaderReport.newBuilder()
            .setPartition(seat.partition())
            .setPosition(History.position(applied))
            .setCount(applied.getCount())

            // A rule that ends tentative writes is not obeyed until the last is decided.
            .setRuleVersion(tentative.draining() ? 0 : applied.getRule().getVersion())
            .setTentative(Outboxes.backlog(applied))
            .setCopying(applied.getCopyId() != 0);
    if (writer != null && writer.open()) {
      report.setWriting(true).addAllLinks(writer.links());
    }
    return report;
  }

  /** Ends the term. Whatever was proposed may or may not be applied. */
  public void close() {
    reads.close();
    tentative.close();
    stopWriting();
    awaitingGlobal.failAll(Redirect.NOT_LEADER);
  }

  /** The newest topology known, from the control plane or from the log. */
  Topology topology() {
    Topology logged = log.tail().getRule();
    return logged.getVersion() > authority.topology().getVersion() ? logged : authority.topology();
  }

  @Nullable Writer writer() {
    return writer;
  }

  /** A sealed partition serves nothing either: for all it knows, its halves take writes already. */
  private boolean takingOver() {
    return promotion != null
        || (writer != null && !writer.open())
        || Splits.seals(topology(), seat.partition());
  }

  private long globalLsn() {
    return Math.max(receiver.globalLsn(), writer == null ? 0 : writer.globalLsn());
  }

  private void onAnswer(String from, RegionMessage message) {
    if (message.getEpoch() > topology().getEpoch()) {
      log.raiseFence(message.getEpoch());
    } else if (writer != null) {
      writer.onMessage(from, message);
    } else if (promotion != null) {
      promotion.onAnswer(from, message);
    }
  }

  private void takeRole() {
    Topology topology = topology();
    ReplicaState tail = log.tail();
    if (!topology.getWriteRegion().equals(seat.region())
        || topology.getEpoch() < tail.getFence()
        || tail.getCopyId() != 0) {
      stopWriting();
      promotion = null;
    } else if (History.epoch(tail) >= topology.getWriterSince()) {
      promotion = null;
      if (writer == null) {
        writer = new Writer(seat, log, () -> authority, this::nextStream);
      }
      if (topology.getVersion() > tail.getRule().getVersion()) {
        writer.append(Commit.newBuilder().setRule(topology));
      }
    } else if (nothingCanBeLost(topology, tail)) {
      beginWriting(topology, tail.getLsn() + 1);
    } else if (promotion == null || promotion.epoch() != topology.getEpoch()) {
      stopWriting();
      promotion = new Promotion(seat, log, topology, nextStream());
    }
  }

  /** No other region has written this partition, or the one that did sealed its log here. */
  private boolean nothingCanBeLost(Topology topology, ReplicaState tail) {
    return seat.createdEpoch() >= topology.getWriterSince()
        || (topology.getSealedVersion() != 0
            && topology.getSealedVersion() == tail.getRule().getVersion());
  }

  private void beginWriting(Topology topology, long lsn) {
    stopWriting();
    promotion = null;
    log.originate(Commit.newBuilder().setRule(topology), topology.getEpoch(), lsn);
    takeRole();
  }

  private void stopWriting() {
    if (writer != null) {
      writer.close();
      writer = null;
    }
    awaitingDurable.failAll(Redirect.UNKNOWN);
  }

  private long nextStream() {
    return ++streams;
  }

  private final class Standing implements ReadGate.Standing {
    @Override
    public @Nullable Writer writer() {
      return writer;
    }

    @Override
    public boolean takingOver() {
      return PartitionProtocol.this.takingOver() || (writer != null && tentative.draining());
    }

    @Override
    public long localUntil(ConsistencyLevel level) {
      if (!Policies.needsMembership(level)) {
        return Long.MAX_VALUE;
      }
      Policy promised = authority.topology().getPromised();
      if (!Policies.atLeast(promised.getLevel(), level)) {
        return 0;
      }
      long member = authority.memberUntil(seat.region());
      if (writer != null && !writer.sealed()) {
        return writer.leaseUntil();
      }
      if (level == ConsistencyLevel.STRONG) {
        return member;
      }
      if (writer != null) {
        return 0;
      }
      if (promised.getLevel() == ConsistencyLevel.STRONG) {
        // A member holds every acknowledged write, so it is not stale at all.
        return member;
      }
      long fresh = receiver.freshAsOf();
      return fresh == 0
          ? 0
          : Math.min(member, fresh + Leases.within(Policies.maxStalenessNanos(promised)));
    }
  }
}
