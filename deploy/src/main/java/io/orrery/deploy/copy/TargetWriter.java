package io.orrery.deploy.copy;

import com.google.common.collect.Iterators;
import io.orrery.client.BulkWriter;
import io.orrery.client.Container;
import io.orrery.client.Item;
import io.orrery.client.ItemId;
import io.orrery.client.ItemResponse;
import io.orrery.client.OrreryException;
import io.orrery.client.Write;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Puts copies in the target and takes them out. It looks at a place before it changes it, and
 * changes it only if it is still so, so one item's copy never overwrites or deletes another's.
 */
final class TargetWriter {
  private static final int MAX_ROUNDS = 4;
  private static final int PROMOTED_AT_ONCE = 100;

  /** What to do with a copy. */
  private enum Action {
    PUT,
    REMOVE,
    /** Removes it unless the present pass has written it. */
    SWEEP,
    /** Moves it from its refuge to its home, if that is free. */
    PROMOTE
  }

  /** What is at a place. */
  private record Occupant(ItemId place, Item item, Origin origin, String etag) {}

  private record Look(
      Copy copy, CompletableFuture<ItemResponse> home, CompletableFuture<ItemResponse> refuge) {}

  private record Sent(
      Copy copy, List<CompletableFuture<ItemResponse>> writes, boolean unfinished) {}

  private final Container target;
  private final BulkWriter bulk;
  private final Mapping mapping;
  private final CopyState state;
  private final Consumer<Copy> onDisplaced;

  TargetWriter(Container target, Mapping mapping, CopyState state, Consumer<Copy> onDisplaced) {
    this.target = target;
    this.bulk = target.bulkWriter().execute();
    this.mapping = mapping;
    this.state = state;
    this.onDisplaced = onDisplaced;
  }

  /** With {@code likelyNew}, a home is taken to be free until a write finds otherwise. */
  void put(Collection<Copy> copies, boolean likelyNew) throws InterruptedException {
    apply(Action.PUT, copies, likelyNew && !state.bookmark().displacing());
  }

  void remove(Collection<Copy> copies) throws InterruptedException {
    apply(Action.REMOVE, copies, false);
    promoteInto(copies);
  }

  void sweep(Collection<Copy> copies) throws InterruptedException {
    apply(Action.SWEEP, copies, false);
    promoteInto(copies);
  }

  private void promoteInto(Collection<Copy> removed) throws InterruptedException {
    if (removed.isEmpty() || !state.bookmark().displacing()) {
      return;
    }
    var waiting =
        target
            .query("SELECT * FROM c WHERE ARRAY_CONTAINS(@homes, c._copy.displacedFrom)")
            .with("@homes", removed.stream().map(copy -> Mapping.name(copy.home())).toList())
            .stream()
            .map(mapping::ofTarget)
            .iterator();
    for (var some = Iterators.partition(waiting, PROMOTED_AT_ONCE); some.hasNext(); ) {
      apply(Action.PROMOTE, some.next(), false);
    }
  }

  /** Copies that race for one home lose with 409, and go round again. */
  private void apply(Action action, Collection<Copy> copies, boolean blind)
      throws InterruptedException {
    Collection<Copy> left = copies;
    try {
      for (int round = 1; !left.isEmpty(); round++) {
        boolean looks = !blind || round > 1;
        List<Look> seen = left.stream().map(copy -> look(copy, looks)).toList();
        List<Sent> sent = new ArrayList<>();
        for (Look look : seen) {
          sent.add(act(action, look));
        }
        left = new ArrayList<>();
        for (Sent one : sent) {
          if (!succeeded(one, round == MAX_ROUNDS) || one.unfinished()) {
            left.add(one.copy());
          }
        }
      }
    } finally {
      // No write may outlive a failure, or it could land after a later one.
      bulk.flushAsync().exceptionally(reportedAbove -> null).join();
    }
  }

  private Look look(Copy copy, boolean looks) {
    return new Look(
        copy,
        read(copy.home(), looks),
        read(copy.refuge(), looks && state.bookmark().displacing()));
  }

  /** A read in bulk goes the way of a write, and so is never stale. */
  private CompletableFuture<ItemResponse> read(ItemId place, boolean needed) {
    return needed
        ? bulk.add(target.read(place.id(), place.key()))
        : CompletableFuture.completedFuture(null);
  }

  private Sent act(Action action, Look look) throws InterruptedException {
    Copy copy = look.copy();
    Occupant home = occupant(copy.home(), look.home());
    Occupant refuge = occupant(copy.refuge(), look.refuge());
    Occupant atHome = own(copy, home);
    Occupant atRefuge = own(copy, refuge);
    int pass = state.bookmark().pass();
    List<Write> writes = new ArrayList<>();
    boolean unfinished = false;
    if (action == Action.REMOVE || action == Action.SWEEP) {
      for (Occupant found : new Occupant[] {atHome, atRefuge}) {
        if (found != null && (action == Action.REMOVE || found.origin().pass() < pass)) {
          writes.add(delete(found));
        }
      }
    } else if (home == null) {
      // The refuge is left only once the home is filled, so that a crash between loses nothing.
      unfinished = atRefuge != null;
      if (action == Action.PUT) {
        writes.add(store(copy, false, null));
      } else if (atRefuge != null && atRefuge.origin().pass() == pass) {
        writes.add(store(mapping.ofTarget(atRefuge.item()), false, null));
      } else {
        unfinished = false;
      }
    } else if (atHome != null) {
      if (action == Action.PUT) {
        writes.add(store(copy, false, atHome));
      }
      if (atRefuge != null) {
        writes.add(delete(atRefuge));
      }
    } else if (action == Action.PUT) {
      if (atRefuge == null) {
        noteDisplaced(copy);
      }
      writes.add(store(copy, true, atRefuge));
    }
    return new Sent(copy, writes.stream().map(bulk::add).toList(), unfinished);
  }

  private void noteDisplaced(Copy copy) {
    if (!state.bookmark().displacing()) {
      state.save(state.bookmark().withDisplacing());
    }
    onDisplaced.accept(copy);
  }

  private Write store(Copy copy, boolean displaced, @Nullable Occupant old) {
    byte[] item = Mapping.render(copy, displaced, state.bookmark().pass());
    return old == null
        ? target.create(item)
        : target.replace(old.place().id(), item).ifMatch(old.etag());
  }

  private Write delete(Occupant found) {
    return target.delete(found.place().id(), found.place().key()).ifMatch(found.etag());
  }

  private static @Nullable Occupant own(Copy copy, @Nullable Occupant found) {
    return found != null && found.origin().of().equals(copy.of()) ? found : null;
  }

  private static @Nullable Occupant occupant(ItemId place, CompletableFuture<ItemResponse> read)
      throws InterruptedException {
    try {
      ItemResponse found = await(read);
      return found == null
          ? null
          : new Occupant(place, found.item(), Origin.read(found.item()), found.etag());
    } catch (OrreryException e) {
      // With 400, the write that follows says what is wrong with the key.
      if (e.isNotFound() || isAboutItem(e)) {
        return null;
      }
      throw e;
    }
  }

  private static boolean succeeded(Sent sent, boolean lastRound) throws InterruptedException {
    boolean all = true;
    for (CompletableFuture<ItemResponse> write : sent.writes()) {
      try {
        await(write);
      } catch (OrreryException e) {
        boolean raced = e.isNotFound() || e.status() == 409 || e.status() == 412;
        if (isAboutItem(e) || (raced && lastRound)) {
          throw new CopyException(sent.copy().of(), String.valueOf(e.getMessage()));
        }
        if (!raced) {
          throw e;
        }
        all = false;
      }
    }
    if (lastRound && sent.unfinished()) {
      throw new CopyException(sent.copy().of(), "Something else keeps changing the target");
    }
    return all;
  }

  private static boolean isAboutItem(OrreryException e) {
    return e.status() == 413 || (e.status() == 400 && e.subStatus() == 0);
  }

  /** Throws the {@link OrreryException} that the future fails with. */
  static <T> T await(CompletableFuture<T> future) throws InterruptedException {
    try {
      return future.get();
    } catch (ExecutionException e) {
      OrreryException failure = OrreryException.in(e);
      throw failure != null ? failure : new IllegalStateException(e.getCause());
    }
  }
}
