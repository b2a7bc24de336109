package io.orrery.api.grpc;

import io.orrery.model.Admission;

/** What one stream holds of the process's memory, and whether its client is keeping up. */
final class StreamLoad {
  /** Less than this is not worth touching a counter that every event loop shares. */
  private static final int REPORTED_STEP = 64 << 10;

  private final Admission.Seat seat;
  private long reported;
  private long arrivingBytes;
  private long arrivingSince;
  private long keptUpAt = System.nanoTime();

  StreamLoad(Admission.Seat seat) {
    this.seat = seat;
  }

  /** Returns how much of the next batch has now arrived. */
  long arrive(long bytes) {
    arrivingSince = arrivingBytes == 0 ? System.nanoTime() : arrivingSince;
    arrivingBytes += bytes;
    return arrivingBytes;
  }

  void arrived() {
    arrivingBytes = 0;
  }

  /** Takes the size of what has been parsed, and not yet answered and sent. */
  void report(long parsedBytes) {
    long held = parsedBytes + arrivingBytes;
    long rounded = held - held % REPORTED_STEP;
    seat.hold(rounded - reported);
    reported = rounded;
  }

  void noteKeptUp() {
    keptUpAt = System.nanoTime();
  }

  boolean isClientSlow() {
    long now = System.nanoTime();
    long patience = seat.patience().toNanos();
    return now - keptUpAt > patience || (arrivingBytes > 0 && now - arrivingSince > patience);
  }
}
