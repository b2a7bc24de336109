package io.orrery.protocol;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Policy;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.peer.LinkReport;
import io.orrery.proto.peer.Position;
import io.orrery.proto.peer.RegionMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The write region's leader: makes commits, ships them, and knows when they are safe. */
final class Writer {
  /** A request's outcome is kept for at least this long. */
  private static final long GENERATION_NANOS = TimeUnit.MINUTES.toNanos(2);

  private static final long IDLE_CONTACT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** How long a member may take nothing in at the levels that do not wait for it. */
  private static final int STUCK_MEMBER_LEASES = 10;

  private final Seat seat;
  private final LeaderLog log;
  private final Supplier<Authority> authority;
  private final LongSupplier streams;
  private final long since;
  private final CommitTimes times;
  private final Intake intake;
  private final Map<String, Shipper> shippers = new TreeMap<>();
  private final Map<String, Long> holdingSince = new TreeMap<>();
  private List<Shipper> waitedFor = List.of();
  private Topology rule = Topology.getDefaultInstance();
  private long generationStartedAt;

  /** Commits up to here were not admitted within the bound by this leader. */
  private long inheritedLsn;

  private long globalLsn;
  private long barrierWantedAt;

  Writer(Seat seat, LeaderLog log, Supplier<Authority> authority, LongSupplier streams) {
    this.seat = seat;
    this.log = log;
    this.authority = authority;
    this.streams = streams;
    since = log.tail().getRule().getWriterSince();
    generationStartedAt = seat.now();
    times = new CommitTimes(seat.now());
    intake = new Intake(seat, log, this);
    obey(log.tail().getRule());
  }

  /** The epoch in which this region was appointed. */
  long since() {
    return since;
  }

  /** Whether the record that begins this region's turn is committed. */
  boolean open() {
    return History.epoch(log.applied()) >= since;
  }

  /** A planned failover or a split has ended the log. */
  boolean sealed() {
    return !rule.getHandoverTo().isEmpty() || Splits.seals(rule, seat.partition());
  }

  boolean strong() {
    return rule.getEnforced().getLevel() == ConsistencyLevel.STRONG;
  }

  Intake intake() {
    return intake;
  }

  long globalLsn() {
    return globalLsn;
  }

  /** Writes up to here may be acknowledged. */
  long durableLsn() {
    return strong() || (bounded() && globalLsn < inheritedLsn) ? globalLsn : log.applied().getLsn();
  }

  boolean mayBePromoted(String region) {
    return Topologies.membership(rule, region) == Membership.MEMBER
        || rule.getForceTo().equals(region);
  }

  /** Whether a position that the log lacks is not to be waited for. */
  boolean hasLost(Position position) {
    return History.discarded(log.applied(), position)
        && (position.getOrigin() == 0 || !inTouchWith(position.getOrigin()));
  }

  private boolean inTouchWith(int origin) {
    return Topologies.region(rule, origin)
        .map(region -> shippers.get(region.getName()))
        .filter(shipper -> shipper.heardWithin(Topologies.leaseNanos(rule)))
        .isPresent();
  }

  long nextStream() {
    return streams.getAsLong();
  }

  /** Until when no other region can have been promoted. */
  long leaseUntil() {
    if (rule.getRegionsCount() == 1) {
      return Long.MAX_VALUE;
    }
    Authority current = authority.get();
    return current.topology().getWriterSince() == since ? current.leaseUntil() : 0;
  }

  /** Without automatic failover, a Session or weaker region that is cut off keeps writing. */
  boolean leaseLapsed() {
    Policy policy = rule.getEnforced();
    return (Policies.needsMembership(policy.getLevel()) || Policies.automaticFailover(policy))
        && leaseUntil() <= seat.now();
  }

  /** Whether one more write would put a member outside the staleness bound. */
  boolean mustHold() {
    for (Shipper shipper : waitedFor) {
      if (holdsWrites(shipper)) {
        return true;
      }
    }
    return false;
  }

  Commit append(Commit.Builder draft) {
    long now = seat.now();
    if (now - generationStartedAt > GENERATION_NANOS) {
      generationStartedAt = now;
      draft.setGeneration(log.tail().getGeneration() + 1);
    }
    long epoch = draft.hasRule() ? draft.getRule().getEpoch() : History.epoch(log.tail());
    Commit commit = log.originate(draft, epoch, log.tail().getLsn() + 1);
    times.mark(commit.getLsn(), now);
    if (commit.hasRule()) {
      obey(commit.getRule());
    }
    return commit;
  }

  /** Puts the writes of a discarded tail into the conflicts feed. */
  void recordLost(List<Commit> lost) {
    Commit.Builder record = Commit.newBuilder();
    for (Commit commit : lost) {
      if (commit.hasVerdict() && Outboxes.decidedAgain(log.tail(), commit.getVerdict())) {
        continue;
      }
      for (Conflict conflict : commit.getConflictsList()) {
        // The write may be offered again, and is then merged in its turn.
        record.addConflicts(
            conflict.getState() == Conflict.State.MERGING
                ? conflict.toBuilder().clearState().build()
                : conflict);
      }
      for (int i = 0; i < commit.getMutationsCount(); i++) {
        record.addConflicts(Conflicts.lost(commit, i));
      }
    }
    if (record.getConflictsCount() > 0) {
      append(record);
    }
  }

  void onMessage(String from, RegionMessage message) {
    Shipper shipper = shippers.get(from);
    if (shipper == null) {
      return;
    }
    if (message.hasAnnounce()) {
      shipper.restart();
    } else {
      shipper.onAnswer(message);
    }
  }

  void pump() {
    if (!open()) {
      return;
    }
    long everywhere = log.applied().getLsn();
    for (Shipper shipper : waitedFor) {
      everywhere = Math.min(everywhere, shipper.ackedLsn());
      if (holdsWrites(shipper)) {
        holdingSince.putIfAbsent(shipper.region(), seat.now());
      } else {
        holdingSince.remove(shipper.region());
      }
    }
    globalLsn = Math.max(globalLsn, everywhere);
    long slowest = log.applied().getLsn();
    for (Shipper shipper : shippers.values()) {
      shipper.pump();
      slowest = Math.min(slowest, shipper.ackedLsn());
    }
    times.forgetThrough(slowest);
    intake.pump();
  }

  /**
   * The barrier that stands in for a lease: any successor is a member, and fences itself before it
   * writes. Starts a round through the members when the answer is no.
   */
  boolean membersUnfencedAt(long time) {
    for (Shipper shipper : waitedFor) {
      if (shipper.heardAsOf() < time) {
        barrierWantedAt = Math.max(barrierWantedAt, time);
        return false;
      }
    }
    return true;
  }

  /** Whether everything acknowledged anywhere by that time is in this leader's log. */
  boolean wasSoleWriterAt(long time) {
    return mayYetVouchFor(time) && log.confirmedAt(time);
  }

  boolean mayYetVouchFor(long time) {
    return bounded() && !sealed() && leaseUntil() > time;
  }

  /** A region that has been sent nothing since this time is due an empty append. */
  long contactDueSince(long now) {
    long interval = IDLE_CONTACT_NANOS;
    if (bounded()) {
      interval = Math.min(interval, Policies.maxStalenessNanos(rule.getEnforced()) / 5);
    }
    return Math.max(barrierWantedAt, now - interval);
  }

  /** The change log above this LSN is in no other region. One that is new is sent a copy anyway. */
  long soleCopyAbove() {
    return shippers.values().stream()
        .filter(
            shipper ->
                Topologies.region(rule, shipper.region())
                    .filter(Region::getEstablished)
                    .isPresent())
        .mapToLong(Shipper::ackedLsn)
        .max()
        .orElse(log.applied().getLsn());
  }

  long wantedAbove() {
    return shippers.values().stream().mapToLong(Shipper::wantedAbove).min().orElse(Long.MAX_VALUE);
  }

  List<LinkReport> links() {
    long patience = 2 * Topologies.leaseNanos(rule);
    List<LinkReport> links = new ArrayList<>();
    for (Shipper shipper : shippers.values()) {
      long lag = lagNanos(shipper);
      long lagOps = log.applied().getCount() - shipper.ackedCount();
      links.add(
          LinkReport.newBuilder()
              .setRegion(shipper.region())
              .setLagOps(lagOps)
              .setLagMillis(lagOps == 0 ? 0 : TimeUnit.NANOSECONDS.toMillis(lag))
              .setInStep(shipper.streamsWithin(patience / 2) && lag < patience / 2)
              .setStalled(waitsFor(shipper.region()) && stalled(shipper, patience))
              .build());
    }
    return links;
  }

  void close() {
    shippers.values().forEach(Shipper::close);
  }

  private boolean waitsFor(String region) {
    return Topologies.membership(rule, region) != Membership.OUT;
  }

  private boolean bounded() {
    return rule.getEnforced().getLevel() == ConsistencyLevel.BOUNDED_STALENESS;
  }

  private void obey(Topology next) {
    if (!bounded()) {
      inheritedLsn = log.tail().getLsn();
    }
    rule = next;
    Map<String, Shipper> before = new TreeMap<>(shippers);
    shippers.clear();
    for (Region region : next.getRegionsList()) {
      String name = region.getName();
      if (!name.equals(seat.region())) {
        Shipper known = before.remove(name);
        shippers.put(name, known != null ? known : new Shipper(name, this, seat, log));
      }
    }
    before.values().forEach(Shipper::close);
    waitedFor = shippers.values().stream().filter(s -> waitsFor(s.region())).toList();
    holdingSince.keySet().removeIf(region -> !waitsFor(region));
  }

  // How old the inherited commits are is unknown, so a member must have them all first.
  private boolean holdsWrites(Shipper shipper) {
    Policy policy = rule.getEnforced();
    return bounded()
        && (shipper.ackedLsn() < inheritedLsn
            || log.tail().getCount() - shipper.ackedCount() >= policy.getMaxStalenessOps()
            || lagNanos(shipper) >= Leases.within(Policies.maxStalenessNanos(policy)));
  }

  private long lagNanos(Shipper shipper) {
    return shipper.ackedLsn() >= log.tail().getLsn()
        ? 0
        : seat.now() - times.oldestAfter(shipper.ackedLsn());
  }

  private boolean stalled(Shipper shipper, long patience) {
    if (shipper.needsCopy()) {
      return true;
    }
    if (strong()) {
      return shipper.ackedLsn() < log.applied().getLsn() && lagNanos(shipper) > patience;
    }
    if (!bounded()) {
      // No write waits for it, but no region can trim its change log past it.
      long stuckFor = Math.min(lagNanos(shipper), seat.now() - shipper.progressAt());
      return stuckFor > STUCK_MEMBER_LEASES * Topologies.leaseNanos(rule);
    }
    Long holding = holdingSince.get(shipper.region());
    return holding != null && seat.now() - Math.max(holding, shipper.progressAt()) > patience;
  }
}
