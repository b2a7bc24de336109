package io.orrery.proto;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The furthest position that a session has seen in one partition.
 *
 * @param counters how far it has seen each region's tentative writes, by the region's number
 */
public record SessionToken(String rangeId, long epoch, long lsn, Map<Integer, Long> counters) {
  private static final Splitter COUNTERS = Splitter.on('#');
  private static final Splitter LIST = Splitter.on(',').trimResults().omitEmptyStrings();

  public SessionToken(String rangeId, long epoch, long lsn) {
    this(rangeId, epoch, lsn, Map.of());
  }

  /**
   * Parses tokens separated by commas, such as {@code 0:1#57} or {@code 0:1#57#1=20#2=9}.
   *
   * @throws IllegalArgumentException if a token is malformed
   */
  public static List<SessionToken> parseAll(String header) {
    if (header.isEmpty()) {
      return List.of();
    }
    List<SessionToken> tokens = new ArrayList<>(2);
    for (String token : LIST.split(header)) {
      tokens.add(parse(token));
    }
    return tokens;
  }

  /** Of two tokens for one range: the one of the later epoch, or else one that covers both. */
  public SessionToken merge(SessionToken other) {
    checkArgument(rangeId.equals(other.rangeId), "%s and %s are of different ranges", this, other);
    if (other.epoch != epoch || counters.equals(other.counters)) {
      return other.epoch > epoch || (other.epoch == epoch && other.lsn > lsn) ? other : this;
    }
    Map<Integer, Long> both = new TreeMap<>(counters);
    other.counters.forEach((region, counter) -> both.merge(region, counter, Math::max));
    return new SessionToken(rangeId, epoch, Math.max(lsn, other.lsn), both);
  }

  @Override
  public String toString() {
    String position = rangeId + ':' + epoch + '#' + lsn;
    return counters.isEmpty()
        ? position
        : position + '#' + Joiner.on('#').withKeyValueSeparator('=').join(counters);
  }

  private static SessionToken parse(String token) {
    int colon = token.indexOf(':');
    int hash = token.indexOf('#', colon + 1);
    if (colon < 1 || hash < 0) {
      throw malformed(token);
    }
    int regions = token.indexOf('#', hash + 1);
    return new SessionToken(
        token.substring(0, colon),
        number(token, colon + 1, hash),
        number(token, hash + 1, regions < 0 ? token.length() : regions),
        regions < 0 ? Map.of() : counters(token.substring(regions + 1), token));
  }

  private static Map<Integer, Long> counters(String text, String token) {
    Map<Integer, Long> counters = new TreeMap<>();
    for (String counter : COUNTERS.split(text)) {
      int equals = counter.indexOf('=');
      Integer region = equals < 0 ? null : Ints.tryParse(counter.substring(0, equals));
      Long count = Longs.tryParse(counter.substring(equals + 1));
      if (region == null || count == null) {
        throw malformed(token);
      }
      counters.put(region, count);
    }
    return counters;
  }

  private static long number(String token, int start, int end) {
    try {
      long number = Long.parseLong(token, start, end, 10);
      if (number >= 0) {
        return number;
      }
    } catch (NumberFormatException e) {
      throw malformed(token);
    }
    throw malformed(token);
  }

  private static IllegalArgumentException malformed(String token) {
    return new IllegalArgumentException(
        "The session token '"
            + Ascii.truncate(token, 80, "...")
            + "' is malformed: expected range:epoch#lsn, such as 0:1#57.");
  }
}
