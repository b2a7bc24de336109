package io.orrery.server.config;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Longs;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.FailoverMode;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Values as people write them. A parser throws {@link IllegalArgumentException} with a message that
 * says what is accepted.
 */
public final class Spellings {
  private static final Pattern QUANTITY = Pattern.compile("(\\d{1,15}(?:\\.\\d{1,9})?) ?(\\w*)");
  private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9-]{0,47}");
  private static final Pattern HOST = Pattern.compile("(\\*\\.)?\\w[\\w.-]{0,252}");
  private static final ImmutableSet<String> RESERVED =
      ImmutableSet.of(EndpointAddress.ACCOUNT, Defaults.WITNESS_REGION, "gateway");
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

  /** The name of a region or a node. It also names a folder, so little is allowed. */
  public static String name(String text) {
    if (!NAME.matcher(text).matches()) {
      throw expected("a name of up to 48 letters, digits and hyphens, a letter first", text);
    }
    return text;
  }

  /** A host name, perhaps with a wildcard, or an IP address, in the one spelling that compares. */
  public static String host(String text) {
    if (InetAddresses.isInetAddress(text)) {
      return InetAddresses.toAddrString(InetAddresses.forString(text));
    }
    if (!HOST.matcher(text).matches()) {
      throw expected("a host name or an IP address", text);
    }
    return Ascii.toLowerCase(text);
  }

  public static String region(String text) {
    if (RESERVED.contains(Ascii.toLowerCase(text))) {
      throw new IllegalArgumentException("a region cannot be called " + text);
    }
    return name(text);
  }

  public static InetAddress bindAddress(String text) {
    try {
      return InetAddress.getByName(host(text));
    } catch (UnknownHostException e) {
      throw expected("an address of this machine, or 0.0.0.0 for all", text);
    }
  }

  /** K of bounded staleness. */
  public static long stalenessOps(String text) {
    return number(text, 1, Integer.MAX_VALUE);
  }

  /** T of bounded staleness. */
  public static int stalenessSeconds(String text) {
    return (int) number(text, 1, Duration.ofDays(1).toSeconds());
  }

  public static long memory(String text) {
    return atLeast(Spellings::size, Defaults.MIN_MEMORY_BYTES, "16MiB").apply(text);
  }

  /** A simulated delay. */
  public static Duration roundTrip(String text) {
    Duration delay = duration(text);
    if (delay.compareTo(Duration.ofMinutes(1)) > 0) {
      throw expected("a round trip of at most 60s", text);
    }
    return delay;
  }

  static <T extends Comparable<T>> Function<String, T> atLeast(
      Function<String, T> parser, T least, String spelled) {
    return text -> {
      T value = parser.apply(text);
      if (value.compareTo(least) < 0) {
        throw expected("at least " + spelled, text);
      }
      return value;
    };
  }

  public static long number(String text, long least, long most) {
    Long number = Longs.tryParse(text);
    if (number == null || number < least || number > most) {
      throw expected("a whole number from " + least + " to " + most, text);
    }
    return number;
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

  /** A size that something is held to. */
  public static long limit(String text) {
    return atLeast(Spellings::size, 64L << 10, "64KiB").apply(text);
  }
}
