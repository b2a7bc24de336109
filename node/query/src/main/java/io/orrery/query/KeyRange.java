package io.orrery.query;

import io.orrery.proto.EffectiveKeys;
import java.util.List;
import java.util.Optional;

/**
 * Effective partition keys, in hexadecimal, from {@code min} up to but not including {@code max}.
 */
public record KeyRange(String min, String max) {
  public static final KeyRange ALL = new KeyRange("", "FF");

  /** One partition key, or all that begin with a prefix of a hierarchical one. */
  public static KeyRange ofPrefix(byte[] effectiveKey) {
    String hex = EffectiveKeys.toHex(effectiveKey);
    return new KeyRange(hex, hex + "FF");
  }

  public boolean isPrefix() {
    return !min.isEmpty() && max.equals(min + "FF");
  }

  public Optional<KeyRange> intersect(KeyRange other) {
    String from = min.compareTo(other.min) >= 0 ? min : other.min;
    String to = max.compareTo(other.max) <= 0 ? max : other.max;
    return from.compareTo(to) < 0 ? Optional.of(new KeyRange(from, to)) : Optional.empty();
  }

  /** The parts of the other ranges that lie in this one. */
  public List<KeyRange> intersect(List<KeyRange> others) {
    return others.stream().flatMap(other -> intersect(other).stream()).toList();
  }

  public boolean contains(byte[] effectiveKey) {
    String hex = EffectiveKeys.toHex(effectiveKey);
    return hex.compareTo(min) >= 0 && hex.compareTo(max) < 0;
  }
}
