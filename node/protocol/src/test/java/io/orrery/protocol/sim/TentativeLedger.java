package io.orrery.protocol.sim;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Outbox;
import io.orrery.proto.log.Step;
import io.orrery.proto.log.Verdict;
import io.orrery.protocol.Outboxes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Every tentative commit that any region of one partition has made, by its sequence number. */
final class TentativeLedger {
  private final Coverage coverage;
  private final Map<Long, Commit> commits = new HashMap<>();
  private final Set<Long> acknowledged = new TreeSet<>();
  private final Set<Long> destroyed = new HashSet<>();

  TentativeLedger(Coverage coverage) {
    this.coverage = coverage;
  }

  Stream<Commit> heldBy(Store store) {
    Outbox outbox = store.state().getOutbox();
    return LongStream.rangeClosed(outbox.getSettled() + 1, outbox.getLast()).mapToObj(commits::get);
  }

  /** Whether a replica's items show a tentative commit, or a verdict on it or on a later one. */
  static boolean reflects(Store store, Commit tentative) {
    Outbox outbox = store.state().getOutbox();
    long sequence = tentative.getLsn();
    return (outbox.getOrigin() == tentative.getOrigin()
            && sequence > outbox.getHiddenThrough()
            && sequence <= outbox.getLast())
        || lastDecided(store.head(), tentative.getOrigin()) >= sequence;
  }

  void acknowledge(Commit tentative) {
    acknowledged.add(tentative.getLsn());
  }

  void destroy(Store store) {
    heldBy(store).forEach(commit -> destroyed.add(commit.getLsn()));
  }

  /** Takes a step that a region is about to apply, which may be the first that any does. */
  void onStep(Store store, Step step, boolean originates) {
    Commit commit = step.getCommit();
    if (step.hasTentative()) {
      Commit tentative = step.getTentative();
      Invariant.AN_LSN_NAMES_ONE_COMMIT.require(
          commits.put(tentative.getLsn(), tentative) == null, () -> "repeated " + tentative);
    } else if (step.getRollback().getVerdictsCount() > 0) {
      coverage.hit(Coverage.Path.VERDICT_UNDONE);
    } else if (originates && commit.getMutationsCount() + commit.getVerdict().getOrigin() > 0) {
      Verdict verdict = commit.getVerdict();
      Invariant.TENTATIVE_WRITES_STAY_OUT_OF_THE_LOG.require(
          Outboxes.backlog(store.state()) == 0
              || Outboxes.settles(store.state().getOutbox(), commit),
          () -> commit + " was made over " + store.state());
      if (commit.hasVerdict()) {
        coverage.hit(Coverage.Path.VERDICT);
        long before = lastDecided(store.head(), verdict.getOrigin());
        Invariant.TENTATIVE_WRITES_ARE_DECIDED_ONCE_AND_IN_ORDER.require(
            commits.containsKey(verdict.getSequence())
                && verdict.getSequence() > before
                && verdict.getPrevious().getSequence() == before,
            () -> verdict + " follows " + before);
      }
    }
  }

  /** Takes the commits that are in the log, or in the conflicts feed, or excused. */
  void requireDecided(Stream<Entry> accounted) {
    Set<Long> decided =
        accounted.map(entry -> entry.commit.getVerdict().getSequence()).collect(Collectors.toSet());
    for (long sequence : acknowledged) {
      Invariant.ACKNOWLEDGED_WRITES_ARE_IN_THE_LOG_OR_THE_CONFLICTS_FEED.require(
          decided.contains(sequence) || destroyed.contains(sequence),
          () -> commits.get(sequence) + " vanished");
    }
  }

  private static long lastDecided(Entry log, int origin) {
    return log.last(entry -> entry.commit.getVerdict().getOrigin() == origin)
        .commit
        .getVerdict()
        .getSequence();
  }
}
