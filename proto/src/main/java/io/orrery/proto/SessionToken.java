package io.orrery.proto;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;

/** The furthest position that a session has seen in one partition. */
public record SessionToken(String rangeId, long epoch, long lsn) {
  private static final Splitter LIST = Splitter.on(',').trimResults().omitEmptyStrings();

  /**
   * Parses tokens separated by commas. Per-region counters, as in {@code 0:1#57#1=20}, are ignored.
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

  /** Returns whichever of two tokens for one range is further on. */
  public SessionToken merge(SessionToken other) {
    checkArgument(rangeId.equals(other.rangeId), "%s and %s are of different ranges", this, other);
    return other.epoch > epoch || (other.epoch == epoch && other.lsn > lsn) ? other : this;
  }

  @Override
  public String toString() {
    return rangeId + ':' + epoch + '#' + lsn;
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
        number(token, hash + 1, regions < 0 ? token.length() : regions));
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
