package io.orrery.client;

import io.orrery.proto.api.Throughput;

/** The throughput that a container or a database is created with. */
public record Capacity(Throughput.Mode mode, int requestUnits) {
  /** For a container, 400 RU/s or a share of its database's throughput; for a database, none. */
  public static final Capacity DEFAULT = new Capacity(Throughput.Mode.UNSPECIFIED, 0);

  public static final Capacity SERVERLESS = new Capacity(Throughput.Mode.SERVERLESS, 0);

  public Capacity {
    if (requestUnits < 0) {
      throw new IllegalArgumentException("Request units are negative: " + requestUnits);
    }
  }

  public static Capacity manual(int requestUnits) {
    return new Capacity(Throughput.Mode.MANUAL, requestUnits);
  }

  public static Capacity autoscale(int maxRequestUnits) {
    return new Capacity(Throughput.Mode.AUTOSCALE, maxRequestUnits);
  }

  Throughput message() {
    return Throughput.newBuilder().setMode(mode).setRequestUnits(requestUnits).build();
  }
}
