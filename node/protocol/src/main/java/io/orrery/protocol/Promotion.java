package io.orrery.protocol;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.peer.CommitQuery;
import io.orrery.proto.peer.Position;
import io.orrery.proto.peer.RegionMessage;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes over after an unplanned failover: fences the regions that answer, and fetches the longest
 * log among them that continues this region's own.
 */
final class Promotion {
  private static final long RESEND_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private final Seat seat;
  private final LeaderLog log;
  private final long epoch;
  private final long stream;
  private final long patience;
  private final Set<String> silent = new TreeSet<>();
  private final Map<String, ReplicaState> survivors = new TreeMap<>();
  private long giveUpAt;
  private long sentAt;
  private @Nullable String source;

  Promotion(Seat seat, LeaderLog log, Topology topology, long stream) {
    this.seat = seat;
    this.log = log;
    this.epoch = topology.getEpoch();
    this.stream = stream;
    // Under Strong a member already holds every acknowledged write, so it waits only for members,
    // and briefly. Otherwise any region that still answers may save a write.
    boolean lossless = topology.getPromised().getLevel() == ConsistencyLevel.STRONG;
    for (Region region : topology.getRegionsList()) {
      if (!region.getName().equals(seat.region())
          && (!lossless || region.getMembership() == Membership.MEMBER)) {
        silent.add(region.getName());
      }
    }
    patience = Topologies.leaseNanos(topology);
    giveUpAt = seat.now() + patience / 2;
    log.raiseFence(epoch);
  }

  long epoch() {
    return epoch;
  }

  void onAnswer(String from, RegionMessage message) {
    if (message.getStream() != stream) {
      return;
    }
    if (message.hasState() && silent.remove(from)) {
      survivors.put(from, message.getState());
    } else if (message.hasCommits() && from.equals(source)) {
      List<Commit> commits = message.getCommits().getCommitsList();
      if (commits.isEmpty()) {
        survivors.remove(from);
      } else if (log.continuedBy(commits)) {
        commits.forEach(commit -> log.add(epoch, commit));
        giveUpAt = seat.now() + patience;
        sentAt = 0;
      }
    }
  }

  /** Sends whatever is due, and returns true once there is nothing more to wait for. */
  boolean pump() {
    long now = seat.now();
    if (now >= giveUpAt) {
      silent.clear();
      if (source != null) {
        survivors.remove(source);
      }
    }
    if (!silent.isEmpty()) {
      if (resendDue(now)) {
        RegionMessage probe =
            seat.message(epoch, stream).setProbe(Nothing.getDefaultInstance()).build();
        silent.forEach(region -> seat.effects().broadcast(region, probe));
      }
      return false;
    }
    String furthest = furthestAhead();
    if (furthest == null) {
      return true;
    }
    if (!furthest.equals(source)) {
      source = furthest;
      giveUpAt = now + patience;
      sentAt = 0;
    }
    if (log.idle() && resendDue(now)) {
      CommitQuery.Builder query = CommitQuery.newBuilder().setAfterLsn(log.tail().getLsn());
      seat.effects().broadcast(furthest, seat.message(epoch, stream).setQuery(query).build());
    }
    return false;
  }

  private boolean resendDue(long now) {
    if (now - sentAt < RESEND_NANOS) {
      return false;
    }
    sentAt = now;
    return true;
  }

  private @Nullable String furthestAhead() {
    Position ours = History.position(log.tail());
    return survivors.entrySet().stream()
        .filter(e -> e.getValue().getLsn() > ours.getLsn() && History.contains(e.getValue(), ours))
        .max(Comparator.comparingLong(e -> e.getValue().getLsn()))
        .map(Map.Entry::getKey)
        .orElse(null);
  }
}
