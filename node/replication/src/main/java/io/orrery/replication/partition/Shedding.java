package io.orrery.replication.partition;

import com.google.protobuf.ByteString;
import io.orrery.proto.EffectiveKeys;
import io.orrery.proto.catalog.Partition;
import io.orrery.replication.Monotonic;
import io.orrery.storage.ReplicaStore;
import io.orrery.storage.StorageException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Removes, in the background, the items that a replica has from before a split and no longer
 * serves.
 */
final class Shedding {
  private static final ByteString END = ByteString.copyFrom(new byte[] {-1});

  /** It rests this many times as long as it works. */
  private static final int REST = 2;

  private final ByteString start;
  private final ByteString end;
  private final boolean needed;
  private final Supplier<ReplicaStore> store;
  private final ScheduledExecutorService background;
  private final Consumer<Throwable> onFailure;
  private volatile boolean working;
  private volatile long doneAt;
  private @Nullable ReplicaStore seenStore;
  private long seenRewinds;

  /**
   * Tentative writes up to here may be on the other half, and their verdicts would bring it back.
   */
  private long inherited;

  private boolean due;

  Shedding(
      Partition partition,
      Supplier<ReplicaStore> store,
      ScheduledExecutorService background,
      Consumer<Throwable> onFailure) {
    start = ByteString.copyFrom(EffectiveKeys.fromHex(partition.getMinInclusive()));
    end = ByteString.copyFrom(EffectiveKeys.fromHex(partition.getMaxExclusive()));
    needed = partition.getParentsCount() > 0;
    doneAt = needed ? Long.MAX_VALUE : 0;
    this.store = store;
    this.background = background;
    this.onFailure = onFailure;
  }

  boolean isDone() {
    return doneAt != Long.MAX_VALUE;
  }

  /** After this LSN the store holds its own items alone. */
  long doneAt() {
    return doneAt;
  }

  /** A checkpoint or a copy from elsewhere may bring such items again. One thread calls it. */
  void advance() {
    ReplicaStore current = store.get();
    if (needed && !working && (!current.equals(seenStore) || current.rewinds() != seenRewinds)) {
      seenStore = current;
      seenRewinds = current.rewinds();
      inherited = current.applied().getReplica().getOutbox().getLast();
      due = true;
      doneAt = Long.MAX_VALUE;
    }
    if (due && current.applied().getReplica().getOutbox().getSettled() >= inherited) {
      due = false;
      working = true;
      background.execute(() -> step(current, ByteString.EMPTY));
    }
  }

  private void step(ReplicaStore from, ByteString place) {
    long began = Monotonic.now();
    try {
      boolean below = ByteString.unsignedLexicographicalComparator().compare(place, start) < 0;
      ByteString next =
          below ? from.shed(place, start) : place.equals(start) ? end : from.shed(place, END);
      if (next.equals(END)) {
        doneAt = from.upcoming().getLsn();
        working = false;
      } else {

        background.schedule(
            () -> step(from, next), REST * (Monotonic.now() - began), TimeUnit.NANOSECONDS);
      }
    } catch (StorageException e) {
      working = false;
      if (e.kind() != StorageException.Kind.CLOSED) {
        onFailure.accept(e);
      }
    }
  }
}
