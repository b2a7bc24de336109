package io.orrery.control;

import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.SplitRange;
import io.orrery.proto.api.Target;
import io.orrery.proto.catalog.CatalogChange;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Replica;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.proto.catalog.Split;
import io.orrery.proto.catalog.Topology;
import io.orrery.protocol.RegionView;
import io.orrery.protocol.Splits;
import io.orrery.protocol.Topologies;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The catalog's side of a split: records the request, and later replaces the partition by two. */
final class Halving {
  private final Catalog catalog;

  Halving(Catalog catalog) {
    this.catalog = catalog;
  }

  /** The topology that seals the partition; empty if that is done or under way. */
  Optional<Topology> begin(
      Target target, SplitRange asked, Function<String, RegionView> regions, Placement placement) {
    Container container = catalog.requireContainer(target, false);
    Topology topology = catalog.topology();
    Partition partition =
        container.getPartitionsList().stream()
            .filter(each -> Integer.toString(each.getRangeId()).equals(asked.getRangeId()))
            .findFirst()
            .orElse(null);
    if (partition == null || Splits.seals(topology, partition.getId())) {
      return Optional.empty();
    }
    if (container.getPartitionsCount() >= Limits.MAX_PARTITIONS) {
      throw OrreryException.forbidden(
          "A container may have " + Limits.MAX_PARTITIONS + " partitions.");
    }
    if (asked.getAt().compareTo(partition.getMinInclusive()) <= 0
        || asked.getAt().compareTo(partition.getMaxExclusive()) >= 0) {
      throw OrreryException.badRequest("The key to split at is not inside the range.");
    }
    // Writes are held until every replica has forked, so it is not tried while one cannot.
    boolean ready =
        Splits.mayBegin(topology)
            && topology.getRegionsList().stream()
                .allMatch(
                    region ->
                        region.getName().equals(topology.getWriteRegion())
                            || regions.apply(region.getName()).inStep())
            && partition.getSetsList().stream()
                .allMatch(
                    set ->
                        set.getRetiringCount() == 0
                            && set.getReplicasList().stream()
                                .allMatch(
                                    replica ->
                                        catalog
                                            .node(replica.getNode())
                                            .filter(
                                                node ->
                                                    placement.isUp(node)
                                                        && node.getIncarnation()
                                                            == replica.getIncarnation())
                                            .isPresent()));
    if (!ready) {
      throw OrreryException.conflict(
          "A split needs every replica of the partition up and in step, in every region, and no other change under way.");
    }
    return Optional.of(
        Splits.begin(
            topology,
            Split.newBuilder().setPartition(partition.getId()).setAt(asked.getAt()).build()));
  }

  CatalogChange finish(Partition parent, long nowMillis) {
    Draft draft = new Draft(catalog);
    Container container = catalog.ownerOf(parent);
    String at = catalog.topology().getSplit().getAt();
    int newest =
        container.getPartitionsList().stream().mapToInt(Partition::getRangeId).max().orElseThrow();
    int index = container.getPartitionsList().indexOf(parent);
    return draft
        .change()
        .addContainers(
            container.toBuilder()
                .setPartitions(
                    index, half(parent, draft, 0).setRangeId(newest + 1).setMaxExclusive(at))
                .addPartitions(
                    index + 1, half(parent, draft, 1).setRangeId(newest + 2).setMinInclusive(at))
                .setVersion(draft.change().getVersion())
                .setTimestamp(TimeUnit.MILLISECONDS.toSeconds(nowMillis)))
        .setTopology(Topologies.next(catalog.topology()))
        .build();
  }

  /** It lives on the parent's nodes. The turn decides which of them is to lead it. */
  private static Partition.Builder half(Partition parent, Draft draft, int turn) {
    Partition.Builder half =
        parent.toBuilder().setId(draft.newId()).addParents(parent.getRangeId()).clearSets();
    for (ReplicaSet set : parent.getSetsList()) {
      List<Replica> founders = new ArrayList<>();
      set.getReplicasList()
          .forEach(
              replica ->
                  founders.add(
                      replica.toBuilder()
                          .setSerial(draft.newId())
                          .setSeed(replica.getSerial())
                          .build()));
      Collections.rotate(founders, -turn);
      half.addSets(
          ReplicaSet.newBuilder()
              .setRegion(set.getRegion())
              .setGroup(draft.newId())
              .addAllFounders(founders)
              .addAllReplicas(founders));
    }
    return half;
  }
}
