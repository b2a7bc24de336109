package io.orrery.engine;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.LoggedCommit;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.peer.Change;
import io.orrery.proto.peer.ChangePage;
import io.orrery.proto.peer.ChangesRead;
import io.orrery.query.index.Lookups;
import io.orrery.query.index.PartitionReader;
import io.orrery.query.index.StoredItem;
import io.orrery.storage.Records;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds one page of a replica's change feed. The page ends only between commits. */
final class ChangeSearch {
  /** A commit adds at most this much again to a page of latest versions. */
  private static final int PAGE_BYTES = 2 << 20;

  /** A narrow scope may have to pass over many changes; its search goes on in the next call. */
  private static final int MOST_PASSED_OVER = 50_000;

  /** A script's writes bear the time at which it began, so timestamps may fall by this much. */
  private static final long DISORDER_SECONDS = 15;

  private final ChangesRead asked;
  private final Records records;
  private final Predicate<Item> live;
  private final Span span;
  private final ChangePage.Builder page = ChangePage.newBuilder();
  private long bytes;
  private int passedOver;

  ChangeSearch(ChangesRead asked, Records records, Predicate<Item> live) {
    this.asked = asked;
    this.records = records;
    this.live = live;
    span = new Span(asked.getScan().getStart(), asked.getScan().getEnd());
  }

  ChangePage.Builder run() {
    long applied = records.appliedLsn();
    long after =
        switch (asked.getStartCase()) {
          case AFTER_LSN -> asked.getAfterLsn();
          case SINCE_SECONDS ->
              records.read(
                  partition ->
                      partition
                          .lookups()
                          .lsnBefore(asked.getSinceSeconds() - DISORDER_SECONDS, applied));
          case START_NOT_SET -> applied;
        };
    page.setLsn(after);
    if (after < applied && asked.getScan().getMaxItems() > 0) {
      if (asked.getAllVersions()) {
        records.log().visitAfter(after, this::addCommit);
        // Checked afterwards, since the log may be trimmed during the search.
        if (!records.log().reaches(after)) {
          return ChangePage.newBuilder().setTrimmed(true);
        }
      } else {
        records.read(
            partition -> {
              partition.lookups().visitWrittenAfter(after, entry -> addLatest(entry, partition));
              return page;
            });
      }
      if (!page.getMore()) {
        page.setLsn(Math.max(applied, page.getLsn()));
      }
    }
    return page.setCommitsBehind(records.log().countAfter(page.getLsn()));
  }

  private boolean addLatest(Lookups.Entry entry, PartitionReader partition) {
    if (entry.order() != page.getLsn() && isFull()) {
      return stop();
    }
    page.setLsn(entry.order());
    boolean early = asked.hasSinceSeconds() && entry.timestamp() < asked.getSinceSeconds();
    Item item = early || !span.contains(entry.place()) ? null : confirmed(entry, partition);
    if (item == null || !live.test(item)) {
      passedOver++;
    } else {
      bytes += item.getBody().size() + PartitionReads.RENDERING_BYTES;
      page.addChanges(
          Change.newBuilder()
              .setLsn(item.getLsn())
              .setTimestamp(entry.timestamp())
              .setMutation(Mutation.newBuilder().setItem(item)));
    }
    return true;
  }

  /** Null if it lies beneath a tentative write and has changed since, to come later in the feed. */
  private @Nullable Item confirmed(Lookups.Entry entry, PartitionReader partition) {
    StoredItem shown = partition.itemAt(entry.place());
    Item item =
        shown != null && shown.item().getLsn() != 0
            ? shown.item()
            : records.confirmedItem(entry.place());
    return item != null && item.getLsn() == entry.order() ? item : null;
  }

  private boolean addCommit(LoggedCommit record) {
    Commit commit = record.getCommit();
    long weight =
        record.getSerializedSize()
            + 2L * PartitionReads.RENDERING_BYTES * commit.getMutationsCount();
    if (isFull() || (page.getChangesCount() > 0 && bytes + weight > 2 * PAGE_BYTES)) {
      return stop();
    }
    int found = page.getChangesCount();
    Iterator<Item> images = record.getBeforeList().iterator();
    for (Mutation mutation : commit.getMutationsList()) {
      Change.Builder change =
          Change.newBuilder()
              .setLsn(commit.getLsn())
              .setTimestamp(TimeUnit.MILLISECONDS.toSeconds(commit.getTimestampMillis()))
              .setMutation(mutation);
      if (mutation.getKind() != Mutation.Kind.CREATE) {
        change.setBefore(images.next());
      }
      if (span.contains(mutation.getEpk())) {
        page.addChanges(change);
      }
    }
    if (page.getChangesCount() > found) {
      bytes += weight;
    } else {
      passedOver += (int) (1 + (weight >> 10));
    }
    page.setLsn(commit.getLsn());
    return true;
  }

  private boolean isFull() {
    return page.getChangesCount() >= asked.getScan().getMaxItems()
        || bytes >= PAGE_BYTES
        || passedOver >= MOST_PASSED_OVER;
  }

  private boolean stop() {
    page.setMore(true);
    return false;
  }
}
