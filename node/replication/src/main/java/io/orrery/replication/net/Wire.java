package io.orrery.replication.net;

import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.peer.Frame;
import io.orrery.replication.Monotonic;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** Sits between a node and its streams, and delays or drops frames as the simulated links say. */
final class Wire {
  /** What one stream may hold for a peer that is not reading, and a node for slow links. */
  static final long MAX_QUEUED_BYTES = 64 << 20;

  private final NodeInfo self;
  private final SimulatedLinks links;
  private final ScheduledExecutorService timer;
  private final AtomicLong delayedBytes = new AtomicLong();
  private volatile long heardFromAfarAt = Monotonic.now();

  Wire(NodeInfo self, SimulatedLinks links, ScheduledExecutorService timer) {
    this.self = self;
    this.links = links;
    this.timer = timer;
  }

  /** When a frame last came from another region. */
  long heardFromAfarAt() {
    return heardFromAfarAt;
  }

  /** Returns false if the frame was certainly not sent. One lost on a cut link is not noticed. */
  boolean transmit(NodeInfo to, Frame frame, Predicate<Frame> stream) {
    if (exempt(frame)) {
      return stream.test(frame);
    }
    if (links.drops(self, to)) {
      return true;
    }
    long delay = links.oneWayNanos(self, to);
    if (delay == 0) {
      return stream.test(frame);
    }
    if (delayedBytes.get() >= MAX_QUEUED_BYTES) {
      return false;
    }
    delayedBytes.addAndGet(frame.getSerializedSize());
    timer.schedule(
        () -> {
          delayedBytes.addAndGet(-frame.getSerializedSize());
          boolean unusedSinceNobodyWaits = stream.test(frame);
        },
        delay,
        TimeUnit.NANOSECONDS);
    return true;
  }

  /** Both ends apply a cut, so it holds even for a node that has not been told of it. */
  boolean receives(NodeInfo from, Frame frame) {
    if (exempt(frame)) {
      return true;
    }
    if (links.drops(from, self)) {
      return false;
    }
    if (SimulatedLinks.apart(from, self)) {
      heardFromAfarAt = Monotonic.now();
    }
    return true;
  }

  // These carry the fault table itself, without which nothing could be healed.
  private static boolean exempt(Frame frame) {
    return frame.hasFaults() || frame.hasHello() || frame.hasGreeting();
  }
}
