package io.orrery.protocol;

import io.orrery.proto.peer.RegionMessage;
import java.util.function.LongSupplier;

/**
 * What stays the same while one replica leads its region's Raft group.
 *
 * @param group names the Raft group
 * @param createdEpoch the account's epoch when the partition was made
 * @param id drawn at random, to tell this leader's messages from any other's
 * @param clock monotonic nanoseconds, always positive
 */
public record Seat(
    long partition,
    String region,
    long group,
    long createdEpoch,
    long id,
    LongSupplier clock,
    Effects effects) {
  long now() {
    return clock.getAsLong();
  }

  RegionMessage.Builder message(long epoch, long stream) {
    return RegionMessage.newBuilder()
        .setPartition(partition)
        .setEpoch(epoch)
        .setStream(stream)
        .setSentAt(now());
  }
}
