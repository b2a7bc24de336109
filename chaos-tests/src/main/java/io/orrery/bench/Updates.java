package io.orrery.bench;

import static com.google.common.base.Verify.verify;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.orrery.proto.api.ConsistencyLevel;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Updates of one field, and reads that check it. Each update has a version, which its value names,
 * so a read can tell if it is given one that an acknowledged update had replaced.
 */
final class Updates {
  static final String FIELD = "u";

  private static final String START = ",\"" + FIELD + "\":\"";
  private static final int VERSION_DIGITS = 16;
  private static final int RANDOM_BYTES = 42;
  private static final long IDLE = Long.MAX_VALUE;

  private final Documents documents;

  /** By document, the least version that a read may be given. */
  private final Map<Long, Long> floors = new ConcurrentHashMap<>();

  /** By lane. Guarded by this. */
  private final long[] inFlight;

  private long lastVersion;

  Updates(Documents documents, int lanes) {
    this.documents = documents;
    inFlight = new long[lanes];
    Arrays.fill(inFlight, IDLE);
  }

  CompletableFuture<?> update(Store store, int lane, long number) {
    long version;
    long oldest = IDLE;
    synchronized (this) {
      version = ++lastVersion;
      inFlight[lane] = version;
      for (long other : inFlight) {
        oldest = Math.min(oldest, other);
      }
    }
    // Every version below it has ended, and so comes before this one.
    long floor = oldest;
    return store
        .set(lane, number, FIELD, value(number, version))
        .thenRun(
            () -> {
              floors.merge(number, floor, Math::max);
              synchronized (this) {
                inFlight[lane] = IDLE;
              }
            });
  }

  CompletableFuture<?> read(Driver driver, int lane, long number) {
    long floor = floors.getOrDefault(number, 0L);
    return driver
        .read(lane, number, ConsistencyLevel.SESSION)
        .thenAccept(
            stored -> {
              verify(documents.matches(number, stored), "Document %s came back changed", number);
              verify(versionIn(number, stored) >= floor, "Document %s came back stale", number);
            });
  }

  /**
   * Zero if it has not been updated. The field follows those that the document was created with.
   */
  private long versionIn(long number, byte[] stored) {
    int end = documents.bytes() - 1;
    String added = new String(stored, end, stored.length - end, US_ASCII);
    if (!added.startsWith(START)) {
      return 0;
    }
    long version =
        HexFormat.fromHexDigitsToLong(added, START.length(), START.length() + VERSION_DIGITS);
    verify(
        added.startsWith(value(number, version) + '"', START.length()),
        "Document %s came back with a value that was never written to it",
        number);
    return version;
  }

  /** A hundred characters, as a field of YCSB has. */
  private static String value(long number, long version) {
    byte[] random = new byte[RANDOM_BYTES];
    new SplittableRandom(version * 1_000_000_007L + number).nextBytes(random);
    return HexFormat.of().toHexDigits(version) + HexFormat.of().formatHex(random);
  }
}
