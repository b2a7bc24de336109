package io.orrery.query.index;

import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import io.orrery.query.index.PartitionReader.Direction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the entries in a range of terms, from one stretch of keys after another. */
final class TermCursor implements PartitionReader.IndexCursor {
  /** The keys under one head. If there is a filter, only those whose values pass it count. */
  static final class Stretch {
    private final byte[] head;
    private final byte[] start;
    private final byte[] end;
    private final @Nullable Predicate<byte[]> filter;

    Stretch(byte[] head, TermRange range, @Nullable Predicate<byte[]> filter) {
      this.head = head;
      this.start = range.start(head);
      this.end = range.end(head);
      this.filter = filter;
    }
  }

  private final KeySpace index;
  private final Deque<Stretch> stretches;
  private final List<Boolean> inverted;
  private final Direction direction;
  private final byte[] after;
  private KeySpace.@Nullable Walk walk;
  private byte[] key = IndexKeys.NO_VALUE;

  /** The stretches come in the order of reading. {@code inverted} has a flag for each term. */
  TermCursor(
      KeySpace index,
      List<Stretch> stretches,
      List<Boolean> inverted,
      Direction direction,
      ByteString after) {
    this.index = index;
    this.stretches = new ArrayDeque<>(stretches);
    this.stretches.removeIf(stretch -> Arrays.compareUnsigned(stretch.start, stretch.end) >= 0);
    this.inverted = inverted;
    this.direction = direction;
    this.after = after.size() > Long.BYTES ? after.toByteArray() : IndexKeys.NO_VALUE;
  }

  @Override
  public boolean next() {
    return settle(walk != null && step(walk));
  }

  @Override
  public boolean skipTo(long number) {
    return walk != null
        && (number <= number()
            || settle(arrive(walk, walk.seek(IndexKeys.withNumber(key, number)))));
  }

  @Override
  public long number() {
    return IndexKeys.number(key);
  }

  @Override
  public List<Term> terms() {
    List<Term> terms = new ArrayList<>(inverted.size());
    int at = stretches.element().head.length;
    for (boolean descending : inverted) {
      Term term = Term.read(key, at, descending);
      terms.add(term);
      at += term.bytes.length;
    }
    return terms;
  }

  @Override
  public ByteString position() {
    int head = stretches.element().head.length;
    return ByteString.copyFrom(key, head, key.length - head);
  }

  @Override
  public void close() {
    if (walk != null) {
      walk.close();
      walk = null;
    }
  }

  /** After a move, goes on until it stands on an entry that counts, or there is none. */
  private boolean settle(boolean moved) {
    for (boolean found = moved; !stretches.isEmpty(); ) {
      Stretch stretch = stretches.element();
      if (walk == null) {
        walk = index.walk(stretch.start, stretch.end);
        found = enter(walk, stretch);
      } else if (!found) {
        close();
        stretches.remove();
      } else if (stretch.filter == null || stretch.filter.test(walk.value())) {
        return true;
      } else {
        found = step(walk);
      }
    }
    return false;
  }

  private boolean enter(KeySpace.Walk open, Stretch stretch) {
    key = Bytes.concat(stretch.head, after);
    boolean resumes = after.length > 0;
    return switch (direction) {
      case ASCENDING ->
          arrive(open, open.seek(IndexKeys.max(stretch.start, Arrays.copyOf(key, key.length + 1))));
      case DESCENDING ->
          arrive(open, open.seekBefore(resumes ? IndexKeys.min(stretch.end, key) : stretch.end));
      case ASCENDING_WITH_TIES_DESCENDING ->
          (resumes && Arrays.compareUnsigned(key, stretch.start) >= 0)
              ? tieOrNextTerm(open, open.seekBefore(key))
              : lastOfTerm(open, stretch.start);
    };
  }

  private boolean step(KeySpace.Walk open) {
    return switch (direction) {
      case ASCENDING -> arrive(open, open.next());
      case DESCENDING -> arrive(open, open.previous());
      case ASCENDING_WITH_TIES_DESCENDING -> tieOrNextTerm(open, open.previous());
    };
  }

  private boolean tieOrNextTerm(KeySpace.Walk open, boolean movedBack) {
    int length = key.length - Long.BYTES;
    if (movedBack) {
      byte[] before = open.key();
      if (before.length == key.length && Arrays.equals(before, 0, length, key, 0, length)) {
        key = before;
        return true;
      }
    }
    return lastOfTerm(open, IndexKeys.withNumber(key, -1));
  }

  /** Moves to the last entry of the first term at or after a key. */
  private boolean lastOfTerm(KeySpace.Walk open, byte[] from) {
    return open.seek(from) && arrive(open, open.seekBefore(IndexKeys.withNumber(open.key(), -1)));
  }

  private boolean arrive(KeySpace.Walk open, boolean found) {
    if (found) {
      key = open.key();
    }
    return found;
  }
}
