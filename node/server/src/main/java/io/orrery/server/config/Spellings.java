package io.orrery.server.config;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableMap;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.FailoverMode;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Values as people write them. A parser throws {@link IllegalArgumentException} with a message that
 * says what is accepted.
 */
public final class Spellings {
  private static final Pattern QUANTITY = Pattern.compile("(\\d{1,15}(?:\\.\\d{1,9})?) ?(\\w*)");
  private static final ImmutableMap<String, Long> MILLISECONDS =
      ImmutableMap.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final ImmutableMap<String, Long> BYTES =
      ImmutableMap.of("b", 1L, "kib", 1L << 10, "mib", 1L << 20, "gib", 1L << 30, "tib", 1L << 40);
  private static final ImmutableMap<String, FailoverMode> FAILOVER_MODES =
      ImmutableMap.of(
          "manual", FailoverMode.MANUAL,
          "automatic", FailoverMode.AUTOMATIC,
          "default", FailoverMode.BY_LEVEL);

  private Spellings() {}

  /** Parses {@code 200ms}, {@code 1.5s}, {@code 10m}, {@code 24h} or {@code 7d}. */
  public static Duration duration(String text) {
    return Duration.ofMillis(quantity(text, MILLISECONDS, "a duration such as 200ms, 5s or 24h"));
  }

  /** Parses {@code 512MiB} and the like into bytes. */
  public static long size(String text) {
    return quantity(text, BYTES, "a size such as 512KiB, 64MiB or 1GiB");
  }

  public static ConsistencyLevel level(String text) {
    for (int number = ConsistencyLevel.EVENTUAL_VALUE;
        number <= ConsistencyLevel.STRONG_VALUE;
        number++) {
      ConsistencyLevel level = ConsistencyLevel.forNumber(number);
      if (Ascii.equalsIgnoreCase(of(level), text)) {
        return level;
      }
    }
    throw expected("Strong, BoundedStaleness, Session, ConsistentPrefix or Eventual", text);
  }

  public static FailoverMode failoverMode(String text) {
    FailoverMode mode = FAILOVER_MODES.get(Ascii.toLowerCase(text));
    if (mode == null) {
      throw expected("manual, automatic or default", text);
    }
    return mode;
  }

  public static String of(ConsistencyLevel level) {
    return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, level.name());
  }

  public static String of(FailoverMode mode) {
    return mode == FailoverMode.BY_LEVEL ? "default" : Ascii.toLowerCase(mode.name());
  }

  private static long quantity(String text, Map<String, Long> units, String form) {
    if (text.equals("0")) {
      return 0;
    }
    Matcher parts = QUANTITY.matcher(text);
    Long unit = parts.matches() ? units.get(Ascii.toLowerCase(parts.group(2))) : null;
    if (unit == null) {
      throw expected(form, text);
    }
    try {
      return new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit)).longValueExact();
    } catch (ArithmeticException e) {
      throw expected(form, text);
    }
  }

  static IllegalArgumentException expected(String form, String text) {
    return new IllegalArgumentException("expected " + form + ", not '" + text + "'");
  }
}
