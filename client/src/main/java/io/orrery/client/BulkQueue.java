package io.orrery.client;

import io.orrery.proto.api.WriteItem;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a bulk writer sends next. Only the oldest operation on an item is ever ready, so no
 * retry can reorder two. It is not thread-safe.
 */
final class BulkQueue {
  private static final int MAX_OPERATIONS = 4096;
  private static final long MAX_BYTES = 32 << 20;
  private static final int REQUEST_OPERATIONS = 100;
  private static final int REQUEST_BYTES = 1 << 20;

  /** Beyond so many requests, one is sent only when it is full. There is thus no timer. */
  private static final int EAGER_REQUESTS = 2;

  private static final int MAX_REQUESTS = 16;

  /** An operation that has not ended. */
  static final class Entry {
    final WriteItem step;
    final String item;
    final CompletableFuture<ItemResponse> result = new CompletableFuture<>();
    int refusals;
    long firstRefusedNanos;
    private @Nullable Entry follower;

    Entry(WriteItem step, String item) {
      this.step = step;
      this.item = item;
    }

    private int bytes() {
      return step.getSerializedSize();
    }
  }

  private final Map<String, Entry> newestOfItem = new HashMap<>();
  private final Deque<Entry> ready = new ArrayDeque<>();
  private long readyBytes;
  private int held;
  private long heldBytes;
  private int requests;

  boolean hasRoom() {
    return held < MAX_OPERATIONS && heldBytes < MAX_BYTES;
  }

  boolean isEmpty() {
    return held == 0;
  }

  void add(Entry entry) {
    held++;
    heldBytes += entry.bytes();
    Entry before = newestOfItem.put(entry.item, entry);
    if (before == null) {
      makeReady(entry);
    } else {
      before.follower = entry;
    }
  }

  /** For an operation that is to be sent again. */
  void makeReady(Entry entry) {
    ready.add(entry);
    readyBytes += entry.bytes();
  }

  /** The operations of the next request, or none if it is not time for one. */
  List<Entry> takeRequest() {
    boolean full = ready.size() >= REQUEST_OPERATIONS || readyBytes >= REQUEST_BYTES;
    if (ready.isEmpty() || requests >= (full ? MAX_REQUESTS : EAGER_REQUESTS)) {
      return List.of();
    }
    List<Entry> taken = new ArrayList<>();
    long bytes = 0;
    do {
      bytes += ready.element().bytes();
      taken.add(ready.remove());
    } while (taken.size() < REQUEST_OPERATIONS
        && !ready.isEmpty()
        && bytes + ready.element().bytes() <= REQUEST_BYTES);
    readyBytes -= bytes;
    requests++;
    return taken;
  }

  void requestEnded() {
    requests--;
  }

  /** Forgets an operation, and lets the next on its item go. */
  void end(Entry entry) {
    forget(entry);
    if (entry.follower != null) {
      makeReady(entry.follower);
    }
  }

  /** Forgets an operation and those that wait for it, and returns the latter. */
  List<Entry> endWithFollowers(Entry entry) {
    forget(entry);
    List<Entry> followers = new ArrayList<>();
    for (Entry next = entry.follower; next != null; next = next.follower) {
      forget(next);
      followers.add(next);
    }
    return followers;
  }

  private void forget(Entry entry) {
    held--;
    heldBytes -= entry.bytes();
    newestOfItem.remove(entry.item, entry);
  }
}
