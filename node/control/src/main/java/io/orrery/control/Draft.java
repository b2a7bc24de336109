package io.orrery.control;

import io.orrery.proto.catalog.CatalogChange;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.Replica;
import io.orrery.proto.catalog.ReplicaSet;
import java.util.List;

/** A change being made to a catalog, and the ids drawn for it. */
final class Draft {
  private final CatalogChange.Builder change;

  Draft(Catalog base) {
    change =
        CatalogChange.newBuilder()
            .setVersion(base.version() + 1)
            .setNextId(Math.max(1, base.nextId()));
  }

  CatalogChange.Builder change() {
    return change;
  }

  long newId() {
    long id = change.getNextId();
    change.setNextId(id + 1);
    return id;
  }

  Replica newReplica(NodeInfo node) {
    return Replica.newBuilder()
        .setSerial(newId())
        .setNode(node.getName())
        .setIncarnation(node.getIncarnation())
        .build();
  }

  ReplicaSet newSet(String region, List<NodeInfo> nodes) {
    List<Replica> founders = nodes.stream().map(this::newReplica).toList();
    return ReplicaSet.newBuilder()
        .setRegion(region)
        .setGroup(newId())
        .addAllFounders(founders)
        .addAllReplicas(founders)
        .build();
  }

  /** Add, catch up, then remove: the old replica is kept until the group has moved on. */
  ReplicaSet move(ReplicaSet set, int index, NodeInfo to) {
    return set.toBuilder()
        .setReplicas(index, newReplica(to))
        .addRetiring(set.getReplicas(index))
        .build();
  }

  boolean isEmpty() {
    return change.clone().clearVersion().clearNextId().build().getSerializedSize() == 0;
  }
}
