package io.orrery.storage;

import com.google.protobuf.MessageLite;
import java.util.ArrayList;
import java.util.List;

/** Collects messages up to a count and a size, but always takes the first. */
final class Budgeted<M extends MessageLite> {
  /** What a message costs inside its container, roughly: tags, lengths, system properties. */
  private static final int OVERHEAD_BYTES = 32;

  private final List<M> taken = new ArrayList<>();
  private final int maxCount;
  private long bytesLeft;

  Budgeted(int maxCount, long maxBytes) {
    this.maxCount = maxCount;
    this.bytesLeft = maxBytes;
  }

  boolean offer(M message) {
    bytesLeft -= message.getSerializedSize() + OVERHEAD_BYTES;
    return (taken.isEmpty() || (bytesLeft >= 0 && taken.size() < maxCount)) && taken.add(message);
  }

  List<M> taken() {
    return taken;
  }
}
