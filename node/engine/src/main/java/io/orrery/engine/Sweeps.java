package io.orrery.engine;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.orrery.model.Document;
import io.orrery.model.TimeToLive;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.IndexState;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.peer.KeyDeletion;
import io.orrery.query.index.Lookups;
import io.orrery.query.index.PartitionReader;
import io.orrery.query.index.StoredItem;
import io.orrery.replication.partition.Evaluator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Work on many items of a partition, cut into commits that hold up its other writes only briefly.
 */
final class Sweeps {
  private static final int STEP_ITEMS = 500;

  private Sweeps() {}

  static Commit.Builder deleteKey(KeyDeletion step, Hosted hosted, Evaluator.View view) {
    Transaction transaction = new Transaction(hosted, view);
    ByteString epk = step.getEpk();
    Predicate<Item> doomed =
        item -> step.getThroughLsn() == 0 || item.getLsn() <= step.getThroughLsn();
    ByteString resume =
        view.applied()
            .read(
                partition -> {
                  try (PartitionReader.ItemCursor items =
                      partition.items(step.getStart(), Span.ofKey(epk).end())) {
                    StoredItem next;
                    for (int seen = 0; (next = items.next()) != null; seen++) {
                      if (seen == STEP_ITEMS
                          || (seen > 0 && hosted.meter().admit() > 0)
                          || !transaction.discard(
                              epk, items.place().substring(epk.size()), step.getKey(), doomed)) {
                        return items.place();
                      }
                      transaction.charge(epk, transaction.price(next.item()));
                    }
                    return ByteString.EMPTY;
                  }
                });
    return transaction.commit(Outcome.newBuilder().setStatus(200).setResume(resume));
  }

  static Commit.@Nullable Builder purgeExpired(Hosted hosted, Evaluator.View view) {
    Route route = hosted.route();
    TimeToLive ttl = route.ttl();
    if (!ttl.isOn()) {
      return null;
    }
    Transaction transaction = new Transaction(hosted, view);
    long now = transaction.nowSeconds();
    Commit.Builder commit =
        view.applied()
            .readWithExpired(
                ttl,
                now,
                STEP_ITEMS,
                (partition, expired) -> {
                  for (Lookups.Entry entry : expired) {
                    Document item =
                        route
                            .parser()
                            .parse(
                                requireNonNull(partition.itemAt(entry.place())).item().getBody());
                    ByteString id = ByteString.copyFromUtf8(item.id());
                    ByteString epk = entry.place().substring(0, entry.place().size() - id.size());
                    if (hosted.span().contains(epk)
                        && !view.isHeld(epk)
                        && !transaction.discard(
                            epk, id, item.key(), latest -> ttl.hasExpired(latest, now))) {
                      break;
                    }
                  }
                  return transaction.commit(Outcome.newBuilder()).clearOutcome();
                });
    return commit.getMutationsCount() == 0 ? null : commit;
  }

  static boolean isReindexDue(Route route, Evaluator.View view) {
    IndexState state = view.applied().coverage().state();
    // A new leader's catalog may be older than the one that its predecessor followed.
    return state.hasRebuild()
        || (route.container().getVersion() > state.getVersion()
            && !route.indexPolicy().source().equals(state.getPolicy()));
  }

  /** The next step towards the catalog's policy. A rebuild ends before another begins. */
  static Commit.@Nullable Builder reindex(Route route, Evaluator.View view) {
    if (!isReindexDue(route, view)) {
      return null;
    }
    IndexState next =
        view.applied()
            .read(
                now ->
                    now.nextStep(
                        route.indexPolicy(),
                        route.container().getVersion(),
                        // Other regions number their items above all of this one's.
                        view.applied().hasOrigins() ? Long.MAX_VALUE : view.newItemNumber()));
    return Commit.newBuilder().setIndex(next);
  }
}
