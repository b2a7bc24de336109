package io.orrery.protocol.sim;

import static io.orrery.proto.api.ConsistencyLevel.BOUNDED_STALENESS;
import static io.orrery.proto.api.ConsistencyLevel.SESSION;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.catalog.Topology;
import java.util.ArrayList;
import java.util.List;

/** Clients that roam between regions and never wait for an answer before they ask again. */
final class Workload {
  private static final int SESSIONS_PER_PARTITION = 2;
  private static final int MAX_ATTEMPTS = 4;

  private final Cluster cluster;
  private final Scheduler scheduler;
  private final List<Session> sessions = new ArrayList<>();
  private boolean stopped;

  private Workload(Cluster cluster) {
    this.cluster = cluster;
    scheduler = cluster.scheduler;
    for (int i = 0; i < SESSIONS_PER_PARTITION * cluster.setup.partitions(); i++) {
      sessions.add(new Session(cluster, i / SESSIONS_PER_PARTITION));
    }
  }

  static Workload start(Cluster cluster) {
    Workload workload = new Workload(cluster);
    workload.next();
    return workload;
  }

  void stop() {
    stopped = true;
  }

  private void next() {
    if (stopped) {
      return;
    }
    Session session = scheduler.pick(sessions);
    if (scheduler.chance(0.3)) {
      new TentativeWrite(cluster, session.partition).send(scheduler.pick(cluster.dataPlaces()));
    }
    if (scheduler.chance(0.75)) {
      read(session);
    } else {
      int burst = scheduler.chance(0.05) ? 6 : 1;
      for (int i = 0; i < burst; i++) {
        int item = scheduler.below(Entry.ITEMS);
        attempt(new Write(cluster, session, item, scheduler.chance(0.2)), 1);
      }
    }
    scheduler.after(scheduler.millis(0, 70), this::next);
  }

  private void read(Session session) {
    Node gateway = gateway();
    ConsistencyLevel level =
        scheduler.chance(0.7)
            ? gateway.authority().topology().getPromised().getLevel()
            : scheduler.pick(List.of(SESSION, BOUNDED_STALENESS));
    new Read(cluster, session, scheduler.below(Entry.ITEMS), level).send(gateway.place, false);
  }

  // An attempt is sometimes so slow that its retry overtakes it, and sometimes retried although it
  // was answered, as when the answer is lost.
  private void attempt(Write write, int number) {
    Topology known = gateway().authority().topology();
    long delay = scheduler.millis(0, scheduler.chance(0.03) ? 2_000 : 2);
    write.attempt(Place.of(known.getWriteRegion()), delay);
    if (number < MAX_ATTEMPTS) {
      scheduler.after(
          scheduler.millis(100, 1_500),
          () -> {
            if (!stopped && (!write.answered() || scheduler.chance(0.1))) {
              attempt(write, number + 1);
            }
          });
    }
  }

  private Node gateway() {
    return scheduler.pick(cluster.nodes(scheduler.pick(cluster.dataPlaces())));
  }
}
