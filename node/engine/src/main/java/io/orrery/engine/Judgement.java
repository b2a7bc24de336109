package io.orrery.engine;

import com.google.protobuf.ByteString;
import io.orrery.model.ConflictPolicy;
import io.orrery.model.ItemRenderer;
import io.orrery.proto.api.PartitionKey;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.replication.partition.Evaluator;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The hub's verdict on one tentative commit. A write conflicts if the item is no longer the version
 * that its region saw, or if another item has taken one of its unique keys.
 */
final class Judgement {
  private record Key(ByteString epk, ByteString id) {}

  /** The net effect of a commit on one item: what its region saw there, and its last mutation. */
  private record Edit(Key key, @Nullable Item base, Mutation mutation) {
    @Nullable Item after() {
      return mutation.getKind() == Mutation.Kind.DELETE ? null : mutation.getItem();
    }
  }

  private final Hosted hosted;
  private final Route route;
  private final Evaluator.View view;
  private final long now;
  private final Map<Key, Optional<Item>> accepted = new LinkedHashMap<>();
  private final Set<Key> displaced = new HashSet<>();
  private final List<Edit> rejected = new ArrayList<>();

  Judgement(Hosted hosted, Evaluator.View view) {
    this.hosted = hosted;
    this.view = view;
    route = hosted.route();
    now = TimeUnit.MILLISECONDS.toSeconds(view.nowMillis());
  }

  Commit.Builder of(Commit tentative, boolean repeated) {
    List<Edit> edits = edits(tentative);
    if (repeated) {
      return conflicts(Commit.newBuilder(), edits, Conflict.State.SETTLED);
    }
    // Writes that are independent may still have passed a unique key between them.
    if (!accept(edits, !tentative.getLoose())) {
      if (tentative.getLoose()) {
        edits.stream().filter(edit -> !accept(List.of(edit), true)).forEach(rejected::add);
      } else {
        rejected.addAll(edits);
      }
    }
    ConflictPolicy policy = route.conflictPolicy();
    Conflict.State state =
        policy.lastWriterWins()
            ? Conflict.State.SETTLED
            : policy.procedure().isEmpty() ? Conflict.State.OPEN : Conflict.State.MERGING;
    Commit.Builder verdict = conflicts(mutations(), rejected, state);
    return displaced.isEmpty() || fits(verdict)
        ? verdict
        : conflicts(Commit.newBuilder(), edits, Conflict.State.OPEN);
  }

  /** After a split, both halves decide the commits from before it, each for its own keys. */
  private List<Edit> edits(Commit tentative) {
    Map<Key, Edit> edits = new LinkedHashMap<>();
    for (Mutation mutation : tentative.getMutationsList()) {
      if (hosted.span().contains(mutation.getEpk())) {
        Key key = new Key(mutation.getEpk(), mutation.getIdBytes());
        edits.merge(
            key,
            new Edit(key, mutation.hasBase() ? mutation.getBase() : null, mutation),
            (first, last) -> new Edit(key, first.base(), last.mutation()));
      }
    }
    // Removing an expired item is no one's write, and gives way to any.
    edits.values().removeIf(edit -> edit.mutation().getExpired() && !isAsSeen(edit));
    return List.copyOf(edits.values());
  }

  /** Takes all of the edits or none. They may displace other writes only if allowed to contest. */
  private boolean accept(List<Edit> edits, boolean mayContest) {
    Map<Key, Optional<Item>> results = new LinkedHashMap<>();
    edits.forEach(edit -> results.put(edit.key(), Optional.ofNullable(edit.after())));
    Set<Key> losers = new HashSet<>();
    for (Edit edit : edits) {
      Item after = edit.after();
      Set<Key> rivals = after == null ? new HashSet<>() : holders(edit.key(), after, results);
      if (!isAsSeen(edit) && (after != null || isLive(current(edit.key())))) {
        rivals.add(edit.key());
      }
      for (Key rival : rivals) {
        Item held = current(rival);
        if (rival.equals(edit.key()) || isLive(held)) {
          if (!mayContest || !beats(after, held)) {
            return false;
          }
          losers.add(rival);
        }
        results.putIfAbsent(rival, Optional.empty());
      }
    }
    accepted.putAll(results);
    displaced.addAll(losers);
    return true;
  }

  /** A delete beats any write, on whichever side it is. */
  private boolean beats(@Nullable Item offered, @Nullable Item held) {
    ConflictPolicy policy = route.conflictPolicy();
    return policy.lastWriterWins()
        && held != null
        && isLive(held)
        && (offered == null || policy.prefers(offered, held));
  }

  /** An item that would have expired by now counts as absent, since the hub may have purged it. */
  private boolean isAsSeen(Edit edit) {
    Item base = edit.base();
    Item current = current(edit.key());
    return (base != null
            && current != null
            && ItemRenderer.version(base) == ItemRenderer.version(current))
        || (!isLive(base) && !isLive(current));
  }

  /** The items, other than those being written, that have one of an item's unique keys. */
  private Set<Key> holders(Key taker, Item item, Map<Key, Optional<Item>> written) {
    Set<Key> holders = new HashSet<>();
    for (ByteString term : item.getUniqueList()) {
      for (ByteString place : view.holdersOf(term)) {
        Key key = new Key(taker.epk(), place.substring(taker.epk().size()));
        Item holder = written.containsKey(key) ? null : current(key);
        if (holder != null && holder.getUniqueList().contains(term)) {
          holders.add(key);
        }
      }
    }
    return holders;
  }

  private @Nullable Item current(Key key) {
    Optional<Item> result = accepted.get(key);
    return result != null ? result.orElse(null) : view.item(key.epk(), key.id());
  }

  private boolean isLive(@Nullable Item item) {
    return item != null && !route.ttl().hasExpired(item, now);
  }

  private Commit.Builder mutations() {
    Commit.Builder verdict = Commit.newBuilder();
    accepted.forEach(
        (key, result) -> {
          int first = verdict.getMutationsCount();
          Item before = view.item(key.epk(), key.id());
          Item after =
              result
                  .map(item -> item.toBuilder().setLsn(view.lsn()).setConfirmedAt(now).build())
                  .orElse(null);
          Mutations.add(
              verdict,
              key.epk(),
              key.id(),
              before,
              after,
              PartitionKey.getDefaultInstance(),
              route,
              now);
          if (before != null && displaced.contains(key)) {
            verdict.getMutationsBuilder(first).setDisplaces(true);
          }
        });
    return verdict;
  }

  /** Its region made sure of that, but not with what the commit has displaced. */
  private boolean fits(Commit.Builder verdict) {
    long written = verdict.build().getSerializedSize();
    long replaced =
        accepted.keySet().stream()
            .map(key -> view.item(key.epk(), key.id()))
            .mapToLong(item -> item == null ? 0 : item.getSerializedSize())
            .sum();
    return written <= Transaction.MOST_WRITTEN_BYTES
        && written + replaced <= Transaction.MOST_SHOWN_BYTES;
  }

  private static Commit.Builder conflicts(
      Commit.Builder verdict, List<Edit> edits, Conflict.State state) {
    edits.stream()
        .filter(edit -> !edit.mutation().getExpired())
        .forEach(
            edit ->
                verdict.addConflicts(
                    Conflict.newBuilder()
                        .setState(state)
                        .setLost(edit.mutation().toBuilder().clearBase())));
    return verdict;
  }
}
