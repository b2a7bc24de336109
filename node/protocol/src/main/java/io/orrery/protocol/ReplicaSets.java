package io.orrery.protocol;

import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Replica;
import io.orrery.proto.catalog.ReplicaSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Questions about a replica set whose configuration may be changing. */
public final class ReplicaSets {
  private ReplicaSets() {}

  /** The replicas that should exist, the retiring ones included. */
  public static List<Replica> all(ReplicaSet set) {
    return Stream.concat(set.getReplicasList().stream(), set.getRetiringList().stream()).toList();
  }

  public static Optional<ReplicaSet> in(Partition partition, String region) {
    return partition.getSetsList().stream().filter(s -> s.getRegion().equals(region)).findFirst();
  }

  /** Whether the replicas that pass a test can elect a leader, before and after any replacement. */
  public static boolean hasQuorum(ReplicaSet set, Predicate<Replica> working) {
    List<Replica> before =
        all(set).stream()
            .sorted(Comparator.comparingLong(Replica::getSerial))
            .limit(set.getReplicasCount())
            .toList();
    return isMajority(set.getReplicasList(), working) && isMajority(before, working);
  }

  private static boolean isMajority(List<Replica> replicas, Predicate<Replica> working) {
    return replicas.stream().filter(working).count() > replicas.size() / 2;
  }
}
