package io.orrery.query.index;

import com.google.common.primitives.Bytes;
import java.util.Arrays;

/** A run of terms. As in a filter, a comparison holds only among values of one type. */
public final class TermRange {
  /** The gap just before, or just after, all the keys that start with some bytes. */
  private static final class Edge {
    final byte[] prefix;
    final boolean after;

    Edge(byte[] prefix, boolean after) {
      this.prefix = prefix;
      this.after = after;
    }

    byte[] key(byte[] head) {
      byte[] key = Bytes.concat(head, prefix);
      return after ? successor(key) : key;
    }

    int compareTo(Edge other) {
      byte[] head = {0};
      return Arrays.compareUnsigned(key(head), other.key(head));
    }
  }

  /** Every value, undefined included. */
  public static final TermRange ALL = startingWith(new byte[0], true);

  public static final TermRange DEFINED =
      new TermRange(new Edge(Term.NULL.bytes, false), ALL.high, true);

  private final Edge low;
  private final Edge high;
  private final boolean exact;

  private TermRange(Edge low, Edge high, boolean exact) {
    this.low = low;
    this.high = high;
    this.exact = exact;
  }

  public static TermRange equalTo(Term term) {
    return startingWith(term.bytes, term.exact());
  }

  public static TermRange ofType(Term.Type type) {
    return startingWith(new byte[] {type.tag()}, true);
  }

  public static TermRange above(Term term, boolean inclusive) {
    return from(term, inclusive).intersect(ofType(term.type()));
  }

  public static TermRange below(Term term, boolean inclusive) {
    return upTo(term, inclusive).intersect(ofType(term.type()));
  }

  /** Like {@link #above}, but runs on through the later types, as a sort does. */
  public static TermRange from(Term term, boolean inclusive) {
    return new TermRange(new Edge(term.bytes, !inclusive && term.exact()), ALL.high, term.exact());
  }

  /** Like {@link #below}, but takes in the earlier types, as a sort does. */
  public static TermRange upTo(Term term, boolean inclusive) {
    return new TermRange(ALL.low, new Edge(term.bytes, inclusive || !term.exact()), term.exact());
  }

  /** The strings that start with this one. */
  public static TermRange prefix(String prefix) {
    Term term = Term.of(prefix);
    return startingWith(Arrays.copyOf(term.bytes, term.bytes.length - 1), term.exact());
  }

  public TermRange intersect(TermRange other) {
    return new TermRange(
        low.compareTo(other.low) >= 0 ? low : other.low,
        high.compareTo(other.high) <= 0 ? high : other.high,
        exact && other.exact);
  }

  public boolean isEmpty() {
    return low.compareTo(high) >= 0;
  }

  public boolean contains(Term term) {
    return !intersect(equalTo(term)).isEmpty();
  }

  /** If not, the range holds more than was asked for, and each item must be checked. */
  public boolean exact() {
    return exact;
  }

  byte[] start(byte[] head) {
    return low.key(head);
  }

  byte[] end(byte[] head) {
    return high.key(head);
  }

  /** The same terms as they lie in a descending part of a composite index. */
  TermRange inverted() {
    return new TermRange(
        new Edge(Term.invert(high.prefix), !high.after),
        new Edge(Term.invert(low.prefix), !low.after),
        exact);
  }

  TermRange behind(byte[] head, boolean headExact) {
    return new TermRange(
        new Edge(Bytes.concat(head, low.prefix), low.after),
        new Edge(Bytes.concat(head, high.prefix), high.after),
        exact && headExact);
  }

  /** The least key above all that start with these bytes, of which one must not be 0xff. */
  static byte[] successor(byte[] prefix) {
    int length = prefix.length;
    while (prefix[length - 1] == -1) {
      length--;
    }
    byte[] next = Arrays.copyOf(prefix, length);
    next[length - 1]++;
    return next;
  }

  private static TermRange startingWith(byte[] prefix, boolean exact) {
    return new TermRange(new Edge(prefix, false), new Edge(prefix, true), exact);
  }
}
