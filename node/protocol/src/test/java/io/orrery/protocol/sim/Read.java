package io.orrery.protocol.sim;

import static io.orrery.proto.api.ConsistencyLevel.SESSION;
import static io.orrery.proto.api.ConsistencyLevel.STRONG;
import static io.orrery.protocol.sim.Invariant.HALF_COPIED_REPLICAS_SERVE_NOTHING;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Policy;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.proto.peer.Position;
import io.orrery.protocol.History;
import io.orrery.protocol.Outboxes;
import io.orrery.protocol.Policies;
import io.orrery.protocol.ReadDemand;
import io.orrery.protocol.ReadWindow;
import io.orrery.protocol.sim.Coverage.Path;
import io.orrery.protocol.sim.Leader.Published;
import io.orrery.protocol.sim.Promises.Arrival;
import org.jspecify.annotations.Nullable;

/** One client's read, and what a leader does with it. */
final class Read {
  private final Cluster cluster;
  private final Session session;
  private final int item;
  private final ConsistencyLevel asked;
  private final Entry token;
  private @Nullable Place servedBy;

  Read(Cluster cluster, Session session, int item, ConsistencyLevel asked) {
    this.cluster = cluster;
    this.session = session;
    this.item = item;
    this.asked = asked;
    token = session.token();
  }

  @Nullable Place servedBy() {
    return servedBy;
  }

  void send(Place place, boolean writerOnly) {
    cluster.call(
        place,
        session.partition,
        cluster.scheduler.millis(0, 2),
        leader -> new Visit(leader, writerOnly).begin());
  }

  private final class Visit {
    private final Leader leader;
    private final boolean writerOnly;
    private final ConsistencyLevel level;
    private final Position needed;
    private final Arrival arrival = cluster.promises.arrival(session.partition);

    Visit(Leader leader, boolean writerOnly) {
      this.leader = leader;
      this.writerOnly = writerOnly;
      ConsistencyLevel promised = leader.promise().getLevel();
      level = Policies.atLeast(promised, asked) ? asked : promised;
      needed = level == SESSION ? token.position() : Position.getDefaultInstance();
    }

    void begin() {
      Published published = leader.published();
      ReadWindow window = published.window();
      Store store = leader.store();
      if (window.admits(level, writerOnly, leader.node.clock())
          && History.contains(store.state(), needed)
          && (level != STRONG || store.head().item(item).lsn() <= window.globalLsn())) {
        serve(store, window.writing(), published.promise());
      } else {
        leader.protocol.awaitRead(new ReadDemand(level, needed, writerOnly), this::onVerdict);
      }
    }

    private void onVerdict(Redirect verdict) {
      switch (verdict) {
        case NONE -> onAdmitted();
        case SESSION_LOST -> session.onLost(token, leader.store().head());
        case NOT_WRITE_REGION -> {
          if (!writerOnly) {
            send(Place.of(leader.node.authority().topology().getWriteRegion()), true);
          }
        }
        default -> {}
      }
    }

    private void onAdmitted() {
      Store store = leader.store();
      boolean writing = leader.protocol.window().writing();
      Policy promise = leader.promise();
      if (level != SESSION && leader.protocol.admitRetry() == Redirect.NO_LEASE) {
        cluster.coverage.hit(Path.READ_BY_BARRIER);
      }
      if (level != STRONG) {
        serve(store, writing, promise);
        return;
      }
      leader.protocol.awaitGlobal(
          store.head().item(item).lsn(),
          verdict -> {
            if (verdict == Redirect.NONE) {
              serve(store, writing, promise);
            }
          });
    }

    private void serve(Store store, boolean writing, Policy promise) {
      Entry log = store.head();
      cluster.scheduler.trace(
          () -> leader.node + "/" + session.partition + " serves " + level + " at " + log);
      HALF_COPIED_REPLICAS_SERVE_NOTHING.require(!store.copying(), leader.node::toString);
      servedBy = leader.node.place;
      Coverage coverage = cluster.coverage;
      if (level == STRONG) {
        coverage.hit(writing ? Path.STRONG_READ_IN_WRITE_REGION : Path.STRONG_READ_ELSEWHERE);
        cluster.promises.onStrongRead(arrival, log, item);
        Invariant.STRONG_READS_SEE_NO_TENTATIVE_WRITE.require(
            Outboxes.backlog(store.state()) == 0, store::toString);
      } else if (level == SESSION) {
        coverage.hit(Path.SESSION_READ);
        session.onServed(token, log);
      } else if (writing) {
        coverage.hit(Path.BOUNDED_READ_IN_WRITE_REGION);
        cluster.promises.onBoundedReadInWriteRegion(arrival, log, item);
      } else {
        coverage.hit(Path.BOUNDED_READ_ELSEWHERE);
        cluster.promises.onBoundedReadElsewhere(arrival, log, promise);
      }
    }
  }
}
