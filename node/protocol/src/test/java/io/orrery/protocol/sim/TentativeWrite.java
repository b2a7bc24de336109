package io.orrery.protocol.sim;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.proto.peer.Position;
import io.orrery.protocol.History;
import io.orrery.protocol.ReadDemand;
import io.orrery.protocol.TentativeWrites;
import io.orrery.protocol.sim.Coverage.Path;

/** A client's write to a region that cannot confirm it, which it then reads back in some region. */
record TentativeWrite(Cluster cluster, int partition) {
  void send(Place place) {
    cluster.call(place, partition, 0, this::arrive);
  }

  private void arrive(Leader leader) {
    TentativeWrites writes = leader.protocol.tentative();
    if (!writes.active() || writes.admit() != Redirect.NONE) {
      return;
    }
    Item.Builder item = Item.newBuilder().setNumber(cluster.scheduler.below(Entry.ITEMS));
    Commit commit =
        writes.append(Commit.newBuilder().addMutations(Mutation.newBuilder().setItem(item)));
    long epoch = History.epoch(leader.protocol.applied());
    boolean atHub = leader.node.place == cluster.writeRegion();
    writes.awaitDurable(
        commit.getLsn(),
        verdict -> {
          if (verdict == Redirect.NONE) {
            cluster.coverage.hit(atHub ? Path.TENTATIVE_WRITE_AT_HUB : Path.TENTATIVE_WRITE);
            cluster.tree(partition).outboxes.acknowledge(commit);
            cluster.call(
                cluster.scheduler.pick(cluster.dataPlaces()),
                partition,
                0,
                reader -> readBack(reader, commit, epoch));
          }
        });
  }

  private void readBack(Leader leader, Commit written, long epoch) {
    Position token =
        Position.newBuilder()
            .setEpoch(epoch)
            .setOrigin(written.getOrigin())
            .setLsn(written.getLsn())
            .build();
    leader.protocol.awaitRead(
        new ReadDemand(ConsistencyLevel.SESSION, token, false),
        verdict -> {
          if (verdict == Redirect.NONE) {
            Store store = leader.store();
            Invariant.SESSIONS_INCLUDE_THEIR_TOKEN.require(
                TentativeLedger.reflects(store, written), () -> store.state() + " lacks " + token);
            if (store.state().getOutbox().getOrigin() != written.getOrigin()) {
              cluster.coverage.hit(Path.TENTATIVE_READ_ELSEWHERE);
            }
          }
        });
  }
}
