package io.orrery.engine.monitoring;

import com.google.common.primitives.ImmutableLongArray;
import io.orrery.proto.api.Response;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What one kind of operation has taken since the node started. Counting takes no lock. */
public final class Tally {
  /** The upper bounds of the latency buckets. A last one holds the rest. */
  public static final ImmutableLongArray BOUNDS_MICROS =
      ImmutableLongArray.of(
          100,
          250,
          500,
          1_000,
          2_500,
          5_000,
          10_000,
          25_000,
          50_000,
          100_000,
          250_000,
          1_000_000,
          2_500_000,
          10_000_000);

  private static final int STATUSES = 600;

  private final String operation;
  private final AtomicReferenceArray<LongAdder> byStatus = new AtomicReferenceArray<>(STATUSES);
  private final LongAdder[] byLatency =
      Stream.generate(LongAdder::new).limit(BOUNDS_MICROS.length() + 1L).toArray(LongAdder[]::new);
  private final LongAdder nanos = new LongAdder();
  private final LongAdder throttles = new LongAdder();
  private final DoubleAdder requestUnits = new DoubleAdder();

  Tally(String operation) {
    this.operation = operation;
  }

  void count(Response response, long tookNanos) {
    int status = Math.min(response.getStatus(), STATUSES - 1);
    if (byStatus.get(status) == null) {
      byStatus.compareAndSet(status, null, new LongAdder());
    }
    byStatus.get(status).increment();
    int bucket = 0;
    while (bucket < BOUNDS_MICROS.length() && tookNanos > BOUNDS_MICROS.get(bucket) * 1000) {
      bucket++;
    }
    byLatency[bucket].increment();
    nanos.add(tookNanos);
    requestUnits.add(response.getRequestCharge());
    if (status == 429) {
      throttles.increment();
    } else if (status == 207) {
      throttles.add(
          response.getResultsList().stream().filter(part -> part.getStatus() == 429).count());
    }
  }

  public String operation() {
    return operation;
  }

  public Map<Integer, Long> byStatus() {
    return IntStream.range(0, STATUSES)
        .filter(status -> byStatus.get(status) != null)
        .boxed()
        .collect(Collectors.toMap(status -> status, status -> byStatus.get(status).sum()));
  }

  /** Not cumulative. */
  public long[] byLatency() {
    return Arrays.stream(byLatency).mapToLong(LongAdder::sum).toArray();
  }

  public long nanos() {
    return nanos.sum();
  }

  /** Requests, and operations of bulk requests, that were answered 429. */
  public long throttles() {
    return throttles.sum();
  }

  public double requestUnits() {
    return requestUnits.sum();
  }
}
