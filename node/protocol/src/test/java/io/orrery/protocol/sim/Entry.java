package io.orrery.protocol.sim;

import io.orrery.proto.api.Policy;
import io.orrery.proto.api.RequestId;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.peer.Position;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A commit in its place: it stands for the whole log up to it, and for the items that leaves. */
final class Entry {
  /** Items are named by their numbers, from zero up to this. */
  static final int ITEMS = 3;

  final Commit commit;
  final Entry parent;
  final int depth;

  /** What clients have been told of it. The promise is null until it is acknowledged. */
  @Nullable Policy promise;

  long acknowledgedAt;
  boolean readUnderStrong;
  boolean readInWriteRegion;

  private final Entry[] items;

  /** The empty log. */
  Entry() {
    commit = Commit.getDefaultInstance();
    parent = this;
    depth = 0;
    items = new Entry[ITEMS];
    Arrays.fill(items, this);
  }

  Entry(Entry parent, Commit commit) {
    this.commit = commit;
    this.parent = parent;
    depth = parent.depth + 1;
    items = parent.items.clone();
    for (Mutation mutation : commit.getMutationsList()) {
      items[(int) mutation.getItem().getNumber()] = this;
    }
  }

  long lsn() {
    return commit.getLsn();
  }

  long epoch() {
    return commit.getEpoch();
  }

  Position position() {
    return Position.newBuilder().setEpoch(epoch()).setLsn(lsn()).build();
  }

  boolean acknowledged() {
    return promise != null;
  }

  boolean changesItems() {
    return commit.getMutationsCount() > 0;
  }

  /** The commit that last wrote an item, or the empty log. */
  Entry item(int number) {
    return items[number];
  }

  boolean holds(Entry other) {
    return last(entry -> entry.depth <= other.depth) == other;
  }

  /** The last commit of this log that passes a test, or the empty log. */
  Entry last(Predicate<Entry> test) {
    Entry entry = this;
    while (entry.depth > 0 && !test.test(entry)) {
      entry = entry.parent;
    }
    return entry;
  }

  @Nullable Entry outcomeOf(RequestId request) {
    Entry found = last(entry -> entry.commit.getRequest().getLow() == request.getLow());
    return found.depth > 0 ? found : null;
  }

  /** The last commit that both logs hold. */
  Entry fork(Entry other) {
    Entry one = this;
    Entry two = other;
    while (one != two) {
      if (one.depth > two.depth) {
        one = one.parent;
      } else {
        two = two.parent;
      }
    }
    return one;
  }

  @Override
  public String toString() {
    return "(epoch " + epoch() + ", LSN " + lsn() + ")";
  }
}
