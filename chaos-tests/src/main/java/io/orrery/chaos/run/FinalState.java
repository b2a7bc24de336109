package io.orrery.chaos.run;

import io.orrery.chaos.cluster.Operator;
import io.orrery.chaos.cluster.Patience;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import io.orrery.chaos.history.Recorder;
import io.orrery.chaos.store.Document;
import io.orrery.chaos.workload.Worker;
import io.orrery.client.Key;
import io.orrery.client.OrreryException;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.PartitionDigests;
import io.orrery.proto.api.ReplicaDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Records what a cluster holds once its load has stopped. */
record FinalState(Operator operator, Recorder recorder, Duration limit) {
  /** Regions may still be catching up, so they are read until they agree or the time is up. */
  void readRegions(List<String> regions) throws InterruptedException {
    for (String partition : operator.partitions()) {
      List<Op> reads = new ArrayList<>();
      Patience.await(
          limit,
          () -> {
            reads.clear();
            regions.forEach(region -> reads.add(read(partition, region)));
            boolean agree =
                reads.stream().allMatch(Op::ok)
                    && reads.stream().map(Op::result).distinct().count() == 1;
            return agree ? Optional.empty() : Optional.of("they differ");
          });
      reads.forEach(recorder::add);
    }
  }

  /**
   * A list that lost a conflict stands for every value in it; one that a failover lost does not.
   */
  void readConflicts(boolean wholeLists) throws InterruptedException {
    long start = recorder.now();
    List<Long> values = new ArrayList<>();
    Optional<String> problem =
        Patience.await(
            limit,
            () -> {
              values.clear();
              operator.container().conflicts().pageSize(1000).stream()
                  .map(conflict -> conflict.content().as(Document.class))
                  .filter(document -> !document.id().equals(Document.PROBE))
                  .forEach(
                      document ->
                          values.addAll(
                              wholeLists && document.list() != null
                                  ? document.list()
                                  : List.of(document.value())));
              return Optional.empty();
            });
    recorder.observed(Op.CONFLICTS, start, values, problem.orElse(""));
  }

  void readDigests() throws InterruptedException {
    long start = recorder.now();
    List<Map<String, String>> partitions = new ArrayList<>();
    Optional<String> problem = Patience.await(limit, () -> takeDigests(partitions));
    if (problem.isPresent()) {
      recorder.observed(Op.DIGESTS, start, null, problem.get());
    } else {
      partitions.forEach(digests -> recorder.observed(Op.DIGESTS, start, digests, ""));
    }
  }

  private Optional<String> takeDigests(List<Map<String, String>> partitions) {
    partitions.clear();
    for (PartitionDigests partition : operator.admin().verify(operator.container()).execute()) {
      Map<String, String> digests = new TreeMap<>();
      for (ReplicaDigest replica : partition.getReplicasList()) {
        if (replica.getDigest().isEmpty()) {
          return Optional.of(replica.getNode() + ": " + replica.getProblem());
        }
        digests.put(replica.getNode(), replica.getDigest());
      }
      partitions.add(digests);
    }
    return partitions.isEmpty() ? Optional.of("no partition was listed") : Optional.empty();
  }

  /** Reads at Eventual, since a stronger read might be forwarded to another region. */
  private Op read(String partition, String region) {
    long start = recorder.now();
    Map<String, Object> items = null;
    String error = "";
    try {
      items =
          Worker.contents(
              operator
                  .container()
                  .items()
                  .key(Key.of(partition))
                  .consistency(ConsistencyLevel.EVENTUAL)
                  .region(region)
                  .pageSize(1000)
                  .stream()
                  .map(item -> item.as(Document.class))
                  .toList());
    } catch (OrreryException e) {
      error = String.valueOf(e.getMessage());
    }
    Outcome outcome = items == null ? Outcome.FAILED : Outcome.OK;
    return new Op(
        Op.TESTER,
        Op.FINAL_READ,
        partition,
        "",
        null,
        outcome,
        items,
        start,
        recorder.now(),
        region,
        error);
  }
}
