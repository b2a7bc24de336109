package io.orrery.storage;

import static io.orrery.storage.TestStore.commit;
import static io.orrery.storage.TestStore.conflict;
import static io.orrery.storage.TestStore.mutation;
import static io.orrery.storage.TestStore.outcome;
import static io.orrery.storage.TestStore.request;
import static io.orrery.storage.TestStore.step;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Rollback;
import io.orrery.proto.log.Step;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** Seeded commits and rollbacks, and the records that they should leave, kept in plain maps. */
final class RandomHistory {
  private final Random random;
  private final List<Commit> commits = new ArrayList<>();
  private long lastLsn;

  RandomHistory(long seed) {
    random = new Random(seed);
  }

  /** The commits that have not been rolled back. */
  List<Commit> commits() {
    return commits;
  }

  /** The highest LSN used, which is also the number of its request. */
  long lastLsn() {
    return lastLsn;
  }

  /** Few ids are in play, so that commits, and the mutations of one, meet on the same item. */
  Step nextCommit() {
    long previous = commits.isEmpty() ? 0 : commits.get(commits.size() - 1).getLsn();
    long lsn = ++lastLsn;
    Commit.Builder commit = commit(lsn, previous).setRequest(request(lsn)).setOutcome(outcome(lsn));
    Set<String> present = new HashSet<>(items().keySet());
    for (int i = random.nextInt(4); i > 0; i--) {
      String id = "id" + random.nextInt(6);
      Mutation.Kind kind = Mutation.Kind.CREATE;
      if (!present.add(id)) {
        kind = random.nextBoolean() ? Mutation.Kind.REPLACE : Mutation.Kind.DELETE;
      }
      if (kind == Mutation.Kind.DELETE) {
        present.remove(id);
      }
      commit.addMutations(mutation(kind, id, id + "@" + lsn + "." + i));
    }
    switch (random.nextInt(4)) {
      case 0 -> commit.addConflicts(conflict(random.nextInt(4)));
      case 1 -> commit.addResolved(conflict(random.nextInt(4)).toBuilder().clearLost());
      default -> commit.setDigest(random.nextInt(3) == 0);
    }
    commits.add(commit.build());
    return step().setCommit(commit).build();
  }

  /** There must be a commit to undo. */
  Step nextRollback() {
    int kept = Math.max(0, commits.size() - 1 - random.nextInt(5));
    long lsn = commits.get(kept).getPreviousLsn();
    commits.subList(kept, commits.size()).clear();
    return step().setRollback(Rollback.newBuilder().setLsn(lsn)).build();
  }

  Map<String, Item> items() {
    Map<String, Item> items = new TreeMap<>();
    for (Commit commit : commits) {
      for (Mutation mutation : commit.getMutationsList()) {
        if (mutation.getKind() == Mutation.Kind.DELETE) {
          items.remove(mutation.getId());
        } else {
          items.put(mutation.getId(), mutation.getItem());
        }
      }
    }
    return items;
  }

  Collection<Conflict> conflicts() {
    Map<Long, Conflict> conflicts = new TreeMap<>();
    for (Commit commit : commits) {
      commit.getConflictsList().forEach(conflict -> conflicts.put(conflict.getLsn(), conflict));
      commit.getResolvedList().forEach(position -> conflicts.remove(position.getLsn()));
    }
    return conflicts.values();
  }
}
