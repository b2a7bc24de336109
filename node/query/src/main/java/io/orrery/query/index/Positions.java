package io.orrery.query.index;

import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import io.orrery.query.index.PartitionReader.Direction;
import java.util.Arrays;
import java.util.List;

/**
 * Makes positions for a cursor that has no entry to resume from.
 *
 * @param descending a flag for each part of the index
 */
public record Positions(List<Boolean> descending, Direction direction) {
  /** Just ahead of the entry with all these terms and this number. */
  public ByteString before(List<Term> terms, long number) {
    return of(
        terms,
        Longs.toByteArray(direction == Direction.ASCENDING ? Math.max(0, number - 1) : number + 1));
  }

  /** Ahead of every entry that starts with these terms. */
  public ByteString before(List<Term> terms) {
    return direction == Direction.ASCENDING_WITH_TIES_DESCENDING
            && terms.size() == descending.size()
        ? before(terms, Long.MAX_VALUE)
        : edge(terms, direction == Direction.DESCENDING);
  }

  /** Past every entry that starts with these terms. */
  public ByteString after(List<Term> terms) {
    return edge(terms, direction != Direction.DESCENDING);
  }

  // One byte longer than a number, so that it cannot be taken for an entry.
  private ByteString edge(List<Term> terms, boolean high) {
    byte[] tail = new byte[Long.BYTES + 1];
    Arrays.fill(tail, (byte) (high ? -1 : 0));
    return of(terms, tail);
  }

  private ByteString of(List<Term> terms, byte[] tail) {
    ByteString position = ByteString.EMPTY;
    for (int i = 0; i < terms.size(); i++) {
      byte[] term = terms.get(i).bytes;
      position = position.concat(ByteString.copyFrom(descending.get(i) ? Term.invert(term) : term));
    }
    return position.concat(ByteString.copyFrom(tail));
  }
}
