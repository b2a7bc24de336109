package io.orrery.protocol.sim;

import static io.orrery.protocol.sim.Invariant.ACKNOWLEDGED_WRITES_ARE_IN_THE_LOG_OR_THE_CONFLICTS_FEED;
import static io.orrery.protocol.sim.Invariant.AN_LSN_NAMES_ONE_COMMIT;
import static io.orrery.protocol.sim.Invariant.FENCED_REPLICAS_REFUSE_OLDER_EPOCHS;
import static io.orrery.protocol.sim.Invariant.LSNS_NEVER_FALL;
import static io.orrery.protocol.sim.Invariant.ONLY_LOST_WRITES_BECOME_CONFLICTS;
import static io.orrery.protocol.sim.Invariant.REPLICAS_ARE_PREFIXES_OF_A_WRITERS_LOG;
import static io.orrery.protocol.sim.Invariant.REQUESTS_APPLY_ONCE;
import static io.orrery.protocol.sim.Invariant.WRITES_ARE_EVALUATED_ON_THE_WHOLE_LOG;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.CopyChunk;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Step;
import io.orrery.proto.log.StoredRecord;
import io.orrery.protocol.Steps;
import io.orrery.protocol.sim.Coverage.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Every commit that any region of one partition has applied. Failovers make it branch. It applies
 * steps for the replicas, and checks the invariants that concern logs alone.
 */
final class CommitTree {
  final TentativeLedger outboxes;

  private final Cluster cluster;
  private final Entry root = new Entry();
  private final Map<Long, Entry> entries = new LinkedHashMap<>();
  private final Set<Long> destroyed = new HashSet<>();
  private final Set<Long> trimmed = new HashSet<>();
  private Entry newest = root;

  CommitTree(Cluster cluster) {
    this.cluster = cluster;
    entries.put(0L, root);
    outboxes = new TentativeLedger(cluster.coverage);
  }

  Store emptyStore() {
    return new Store(ReplicaState.getDefaultInstance(), root, List.of());
  }

  /** The end of the latest writer's log. Whatever it does not hold is lost. */
  Entry newest() {
    return newest;
  }

  Entry at(long lsn) {
    Entry entry = entries.get(lsn);
    REPLICAS_ARE_PREFIXES_OF_A_WRITERS_LOG.require(entry != null, () -> "no commit " + lsn);
    return entry;
  }

  Store apply(Place place, Store store, Step step) {
    FENCED_REPLICAS_REFUSE_OLDER_EPOCHS.require(
        step.getSenderEpoch() >= store.state().getFence(),
        () -> place + " obeyed epoch " + step.getSenderEpoch() + " after a later one");
    ReplicaState state = Steps.next(store.state(), step);
    outboxes.onStep(store, step, !entries.containsKey(step.getCommit().getLsn()));
    Store next =
        switch (step.getActionCase()) {
          case COMMIT -> new Store(state, extend(place, store.head(), step), List.of());
          case ROLLBACK -> rollBack(store, state);
          case COPY -> copy(store, step.getCopy(), state);
          case TRIM_THROUGH -> trim(store, state);
          case TENTATIVE, ACTION_NOT_SET -> new Store(state, store.head(), store.copied());
        };
    Entry head = next.head();
    REPLICAS_ARE_PREFIXES_OF_A_WRITERS_LOG.require(
        state.getLsn() == head.lsn()
            && state.getCount() == head.commit.getCount()
            && state.getTrimmedLsn() <= head.lsn(),
        () -> place + " holds " + head + " but its state is " + state);
    return next;
  }

  /** Notes that a region's disks are gone, perhaps with the only trace of a lost write. */
  void destroy(Store store) {
    store.changeLogAfter(0).forEach(commit -> addWrites(commit, destroyed));
    outboxes.destroy(store);
  }

  /**
   * Checks, once the cluster has recovered, that no write vanished. A non-member that is forced may
   * lack writes that every member held, and so was free to drop from its change log.
   */
  void requireEveryWriteAccountedFor() {
    Set<Long> kept = new HashSet<>();
    for (Entry entry = newest; entry != root; entry = entry.parent) {
      addWrites(entry.commit, kept);
    }
    Predicate<Entry> accounted =
        entry ->
            kept.contains(entry.lsn())
                || destroyed.contains(entry.lsn())
                || (trimmed.contains(entry.lsn()) && cluster.appointments.voided(entry.epoch()));
    for (Entry entry : entries.values()) {
      ACKNOWLEDGED_WRITES_ARE_IN_THE_LOG_OR_THE_CONFLICTS_FEED.require(
          !entry.acknowledged() || !entry.changesItems() || accounted.test(entry),
          () -> entry + " vanished");
    }
    outboxes.requireDecided(entries.values().stream().filter(accounted));
  }

  private Entry extend(Place place, Entry head, Step step) {
    Commit commit = step.getCommit();
    Entry known = entries.get(commit.getLsn());
    if (known == null) {
      return originate(place, head, commit);
    }
    AN_LSN_NAMES_ONE_COMMIT.require(
        known.commit.equals(commit), () -> place + " applied another commit than " + known);
    REPLICAS_ARE_PREFIXES_OF_A_WRITERS_LOG.require(
        known.parent == head, () -> place + " applied " + known + " after " + head);
    if (cluster.appointments.writerIn(step.getSenderEpoch()) == place) {
      cluster.coverage.hit(Path.ADOPTED_FROM_SURVIVOR);
    }
    return known;
  }

  private Entry originate(Place place, Entry head, Commit commit) {
    Entry entry = new Entry(head, commit);
    Entry before = newest;
    REPLICAS_ARE_PREFIXES_OF_A_WRITERS_LOG.require(
        cluster.appointments.writerIn(entry.epoch()) == place, () -> place + " made " + entry);
    LSNS_NEVER_FALL.require(
        entry.lsn() > head.lsn() && entry.lsn() > before.lsn() == entry.epoch() >= before.epoch(),
        () -> entry + " was made after " + head + " and " + before);
    REQUESTS_APPLY_ONCE.require(
        !commit.hasRequest() || head.outcomeOf(commit.getRequest()) == null,
        () -> entry + " repeats " + head.outcomeOf(commit.getRequest()));
    for (Mutation mutation : commit.getMutationsList()) {
      Entry replaced = head.item((int) mutation.getItem().getNumber());
      WRITES_ARE_EVALUATED_ON_THE_WHOLE_LOG.require(
          mutation.getItem().getLsn() == replaced.lsn(), () -> entry + " overlooked " + replaced);
    }
    for (Conflict conflict : commit.getConflictsList()) {
      Entry lost = at(conflict.getLsn());
      // A conflict may be carried over from a writer that lacked what this one has.
      ONLY_LOST_WRITES_BECOME_CONFLICTS.require(
          !head.holds(lost) || recordedBefore(conflict), () -> entry + " calls " + lost + " lost");
      cluster.coverage.hit(Path.WRITE_IN_CONFLICTS_FEED);
    }
    entries.put(entry.lsn(), entry);
    if (entry.lsn() > before.lsn()) {
      newest = entry;
      Entry fork = before.fork(entry);
      for (Entry lost = before; lost != fork; lost = lost.parent) {
        cluster.promises.requireLossAllowed(lost, fork);
      }
    }
    return entry;
  }

  private boolean recordedBefore(Conflict conflict) {
    return entries.values().stream().anyMatch(e -> e.commit.getConflictsList().contains(conflict));
  }

  private Store rollBack(Store store, ReplicaState state) {
    Entry head = at(state.getLsn());
    REPLICAS_ARE_PREFIXES_OF_A_WRITERS_LOG.require(
        store.head().holds(head), () -> "rolled back from " + store.head() + " to " + head);
    cluster.coverage.hit(Path.ROLLBACK);
    return new Store(state, head, List.of());
  }

  private Store copy(Store store, CopyChunk chunk, ReplicaState state) {
    List<StoredRecord> copied = new ArrayList<>(chunk.getIndex() == 0 ? List.of() : store.copied());
    copied.addAll(chunk.getRecordsList());
    if (!chunk.hasState()) {
      return new Store(state, root, copied);
    }
    Entry head = at(state.getLsn());
    REPLICAS_ARE_PREFIXES_OF_A_WRITERS_LOG.require(
        copied.equals(Store.records(head)), () -> "the copy of " + head + " is " + copied);
    cluster.coverage.hit(Path.COPY);
    return new Store(state, head, List.of());
  }

  private Store trim(Store store, ReplicaState state) {
    for (Commit commit : store.changeLogAfter(0)) {
      if (commit.getLsn() <= state.getTrimmedLsn()) {
        addWrites(commit, trimmed);
      }
    }
    cluster.coverage.hit(Path.TRIM);
    return new Store(state, store.head(), store.copied());
  }

  private static void addWrites(Commit commit, Set<Long> lsns) {
    lsns.add(commit.getLsn());
    commit.getConflictsList().forEach(conflict -> lsns.add(conflict.getLsn()));
  }
}
