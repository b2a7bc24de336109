package io.orrery.protocol.sim;

import static io.orrery.protocol.sim.Invariant.THE_CLUSTER_RECOVERS;
import static io.orrery.protocol.sim.Scheduler.MILLI;
import static io.orrery.protocol.sim.Scheduler.SECOND;

import io.orrery.proto.api.Membership;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Topology;
import io.orrery.protocol.Outboxes;
import java.util.ArrayList;
import java.util.List;

/** The end of every run: mends all faults, and demands that the cluster is whole by a deadline. */
final class Recovery {
  private static final long DEADLINE = 45 * SECOND;

  private final Cluster cluster;
  private final List<Write> writes = new ArrayList<>();

  private Recovery(Cluster cluster) {
    this.cluster = cluster;
    for (int partition = 0; partition < cluster.setup.partitions(); partition++) {
      writes.add(new Write(cluster, new Session(cluster, partition), 0, false));
    }
  }

  static void demand(Cluster cluster) {
    cluster.scheduler.trace(() -> "healed");
    cluster.network.heal();
    cluster.slowDiskRate = 0;
    cluster.allNodes().forEach(cluster::restart);
    new Recovery(cluster).await();
  }

  private void await() {
    long deadline = cluster.scheduler.now() + DEADLINE;
    while (!(whole() && writesSucceed())) {
      THE_CLUSTER_RECOVERS.require(cluster.scheduler.now() < deadline, this::describe);
      replaceHalfCopiedWriter();
      cluster.scheduler.runFor(250 * MILLI);
    }
    for (Place place : cluster.dataPlaces()) {
      if (!cluster.regions().contains(place)) {
        cluster.groups(place).forEach(RaftGroup::dissolve);
      }
    }
    for (int partition = 0; partition < writes.size(); partition++) {
      cluster.tree(partition).requireEveryWriteAccountedFor();
    }
  }

  private boolean whole() {
    Topology topology = cluster.topology();
    if (topology.hasTarget()
        || topology.hasSplit()
        || !topology.getHandoverTo().isEmpty()
        || !topology.getForceTo().isEmpty()) {
      return false;
    }
    for (Region region : topology.getRegionsList()) {
      if (region.getMembership() != Membership.MEMBER || region.getLeaving()) {
        return false;
      }
      for (RaftGroup group : cluster.groups(Place.of(region.getName()))) {
        Store store = group.store();
        if (store.head() != cluster.tree(group.partition).newest()
            || !store.state().getRule().equals(topology)
            || Outboxes.backlog(store.state()) > 0) {
          return false;
        }
      }
    }
    return true;
  }

  private boolean writesSucceed() {
    List<Write> unanswered = writes.stream().filter(write -> !write.answered()).toList();
    unanswered.forEach(write -> write.attempt(cluster.writeRegion(), 0));
    return unanswered.isEmpty();
  }

  // A region that was forced while a copy into it began has nothing to write on. Only the operator
  // can choose another.
  private void replaceHalfCopiedWriter() {
    if (halfCopied(cluster.writeRegion()) && cluster.topology().getForceTo().isEmpty()) {
      Operator operator = new Operator(cluster);
      cluster.regions().stream().filter(place -> !halfCopied(place)).forEach(operator::force);
    }
  }

  private boolean halfCopied(Place place) {
    return cluster.groups(place).stream().anyMatch(group -> group.store().copying());
  }

  private String describe() {
    StringBuilder text = new StringBuilder(Traces.line(cluster.topology()));
    for (Place place : cluster.regions()) {
      for (RaftGroup group : cluster.groups(place)) {
        text.append(String.format("%n%s/%d at %s", place, group.partition, group.store().head()));
        group.leaders().forEach(leader -> text.append(' ').append(Traces.line(leader.report())));
      }
    }
    return text.toString();
  }
}
