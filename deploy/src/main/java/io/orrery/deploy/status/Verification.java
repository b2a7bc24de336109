package io.orrery.deploy.status;

import io.orrery.proto.api.PartitionDigests;
import io.orrery.proto.api.ReplicaDigest;
import java.util.List;

/**
 * Whether every replica holds the same data.
 *
 * @param identical false too if a replica did not answer
 */
public record Verification(boolean identical, List<Partition> partitions) {
  /** What comparing a partition's replicas showed. */
  public enum Verdict {
    IDENTICAL,
    DIFFERENT,
    UNANSWERED
  }

  /** All its replicas took their digests at the one LSN. */
  public record Partition(
      String database,
      String container,
      String rangeId,
      long lsn,
      Verdict verdict,
      List<Replica> replicas) {}

  /** It has a digest or a problem. */
  public record Replica(String region, String node, String digest, long items, String problem) {}

  public static Verification of(List<PartitionDigests> digests) {
    List<Partition> partitions = digests.stream().map(Verification::compare).toList();
    return new Verification(
        partitions.stream().allMatch(partition -> partition.verdict() == Verdict.IDENTICAL),
        partitions);
  }

  public long count(Verdict verdict) {
    return partitions.stream().filter(partition -> partition.verdict() == verdict).count();
  }

  /** One line if all is well, and otherwise every replica of each partition in doubt. */
  public String describe() {
    if (identical) {
      return "All replicas are identical. Partitions: %s, replicas: %s."
          .formatted(
              partitions.size(), partitions.stream().mapToInt(p -> p.replicas().size()).sum());
    }
    TextTable table = new TextTable("CONTAINER", "RANGE", "LSN", "NODE", "ITEMS", "DIGEST");
    for (Partition partition : partitions) {
      if (partition.verdict() == Verdict.IDENTICAL) {
        continue;
      }
      for (Replica replica : partition.replicas()) {
        boolean answered = !replica.digest().isEmpty();
        table.add(
            partition.database() + "/" + partition.container(),
            partition.rangeId(),
            partition.lsn(),
            replica.node(),
            answered ? replica.items() : "-",
            answered ? replica.digest() : "none: " + replica.problem());
      }
    }
    return table.toString();
  }

  private static Partition compare(PartitionDigests partition) {
    List<String> digests =
        partition.getReplicasList().stream().map(ReplicaDigest::getDigest).distinct().toList();
    Verdict verdict = Verdict.IDENTICAL;
    if (digests.stream().filter(digest -> !digest.isEmpty()).count() > 1) {
      verdict = Verdict.DIFFERENT;
    } else if (digests.isEmpty() || digests.contains("")) {
      verdict = Verdict.UNANSWERED;
    }
    return new Partition(
        partition.getDatabase(),
        partition.getContainer(),
        partition.getRangeId(),
        partition.getLsn(),
        verdict,
        partition.getReplicasList().stream()
            .map(
                r ->
                    new Replica(
                        r.getRegion(), r.getNode(), r.getDigest(), r.getItems(), r.getProblem()))
            .toList());
  }
}
