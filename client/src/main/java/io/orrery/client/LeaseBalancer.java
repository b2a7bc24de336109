package io.orrery.client;

import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides which leases an instance takes, and which it asks for. A lease has run out when this
 * instance has seen it stand still for its duration, so no two clocks are ever compared.
 */
final class LeaseBalancer {
  record Moves(List<Lease> take, List<Lease> claim) {}

  private record Sighting(String owner, long beat, long sinceNanos) {}

  private final String instance;
  private final long durationNanos;
  private final Map<String, Sighting> sightings = new HashMap<>();

  LeaseBalancer(String instance, long durationNanos) {
    this.instance = instance;
    this.durationNanos = durationNanos;
  }

  /** {@code working} holds the ids of the leases that this instance has a worker for. */
  Moves decide(List<Lease> leases, Set<String> working, long nowNanos) {
    List<Lease> take = new ArrayList<>();
    List<Lease> free = new ArrayList<>();
    List<Lease> claimable = new ArrayList<>();
    Map<String, Integer> shares = new HashMap<>(Map.of(instance, 0));
    for (Lease lease : leases) {
      boolean vacant = hasRunOut(lease, nowNanos) || lease.owner().isEmpty();
      boolean idle = !working.contains(lease.id());
      if (idle && lease.owner().equals(instance)) {
        take.add(lease);
        shares.merge(instance, 1, Integer::sum);
      } else if (idle && vacant) {
        free.add(lease);
      } else if (!vacant) {
        shares.merge(lease.heir(), 1, Integer::sum);
        if (idle && lease.claimant().isEmpty()) {
          claimable.add(lease);
        }
      }
    }
    int mine = shares.getOrDefault(instance, 0);
    int fair = IntMath.divide(leases.size(), shares.size(), RoundingMode.CEILING);
    free.stream().limit(Math.max(0, fair - mine)).forEach(take::add);
    if (!free.isEmpty()) {
      return new Moves(take, List.of());
    }
    return new Moves(
        take,
        claimable.stream()
            .filter(lease -> shares.getOrDefault(lease.owner(), 0) > mine + 1)
            .max(Comparator.comparing(lease -> shares.getOrDefault(lease.owner(), 0)))
            .stream()
            .toList());
  }

  private boolean hasRunOut(Lease lease, long nowNanos) {
    Sighting last = sightings.get(lease.id());
    if (last == null || last.beat() != lease.beat() || !last.owner().equals(lease.owner())) {
      sightings.put(lease.id(), new Sighting(lease.owner(), lease.beat(), nowNanos));
      return false;
    }
    return nowNanos - last.sinceNanos() >= durationNanos;
  }
}
