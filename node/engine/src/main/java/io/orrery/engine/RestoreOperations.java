package io.orrery.engine;

import static java.util.concurrent.CompletableFuture.supplyAsync;

import com.google.common.collect.Iterables;
import com.google.protobuf.ByteString;
import io.orrery.control.ControlLink;
import io.orrery.model.Document;
import io.orrery.model.OrreryException;
import io.orrery.model.TimeToLive;
import io.orrery.proto.api.AdminResponse;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.SavedItem;
import io.orrery.proto.api.SavedItems;
import io.orrery.proto.api.WriteItem;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.peer.ItemBatch;
import io.orrery.proto.peer.ItemRead;
import io.orrery.proto.peer.ItemWrite;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.replication.partition.Evaluator;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Fills a container that was created for a restore, free of charge, and then gives it its name. No
 * other container takes these writes, so a restore cannot overwrite anything.
 */
final class RestoreOperations {
  /** What one commit takes at most, apart from its first item. */
  private static final int MOST_ITEMS = 1000;

  private static final int MOST_BYTES = 1 << 20;

  /** An item that was written while nothing expired may have any ttl. */
  private static final TimeToLive ANY_TTL = new TimeToLive(0);

  private final ControlLink link;
  private final Routes routes;
  private final Router router;
  private final Executor parsers;

  RestoreOperations(ControlLink link, Routes routes, Router router, Executor parsers) {
    this.link = link;
    this.routes = routes;
    this.router = router;
    this.parsers = parsers;
  }

  CompletableFuture<Response> write(Request request) {
    return routes.in(
        request.getTarget(),
        route -> {
          if (route.container().getRestoresAs().isEmpty()) {
            throw OrreryException.conflict("The container is not being restored.");
          }
          return supplyAsync(() -> firstRun(request.getAdmin().getRestoreItems(), route), parsers)
              .thenCompose(
                  batch ->
                      router.send(
                          request,
                          Engine.Entrance.ACCOUNT,
                          route,
                          route.rangeOf(batch.getWrites(0).getItem().getEpk()),
                          PartitionCall.newBuilder().setRestoreItems(batch)))
              .thenApply(
                  served ->
                      ItemWrites.status(served.response(), served.outcome())
                          .setAdmin(
                              AdminResponse.newBuilder()
                                  .setRestored(served.outcome().getRestored()))
                          .build());
        });
  }

  CompletableFuture<Response> finish(Request request) {
    return link.call(request.toBuilder().setId(router.idOf(request)).build());
  }

  /** The write leader's side. */
  static Commit.Builder evaluate(ItemBatch batch, Hosted hosted, Evaluator.View view) {
    Transaction transaction = new Transaction(hosted, view);
    int taken = 0;
    for (ItemWrite write : batch.getWritesList()) {
      ItemRead item = write.getItem();
      if (!(write.getKind() == WriteItem.Kind.DELETE
          ? transaction.discard(item.getEpk(), item.getIdBytes(), write.getKey(), any -> true)
          : transaction.restore(write))) {
        break;
      }
      taken++;
    }
    return transaction.commit(Outcome.newBuilder().setStatus(200).setRestored(taken));
  }

  /** The first items, as far as they belong to one partition. One request is then one commit. */
  private static ItemBatch firstRun(SavedItems items, Route route) {
    if (items.getItemsCount() == 0) {
      throw OrreryException.badRequest("There is no item to restore.");
    }
    ItemBatch.Builder batch = ItemBatch.newBuilder();
    Route.Range range = null;
    long bytes = 0;
    for (SavedItem item : Iterables.limit(items.getItemsList(), MOST_ITEMS)) {
      ItemWrite write = prepare(item, route);
      Route.Range own = route.rangeOf(write.getItem().getEpk());
      bytes += write.getSerializedSize();
      if (range != null && (!own.id().equals(range.id()) || bytes > MOST_BYTES)) {
        break;
      }
      range = own;
      batch.addWrites(write);
    }
    return batch.build();
  }

  private static ItemWrite prepare(SavedItem item, Route route) {
    if (item.getTimestamp() < 0 || item.getTimestamp() > Instant.MAX.getEpochSecond()) {
      throw OrreryException.badRequest("The item's timestamp is out of range.");
    }
    Document document = route.parser().parse(item.getBody());
    ByteString epk = route.effectiveKey(document.key(), false);
    ItemWrite.Builder write =
        ItemWrite.newBuilder().setItem(ItemRead.newBuilder().setEpk(epk).setId(document.id()));
    return item.getDeleted()
        ? write.setKind(WriteItem.Kind.DELETE).setKey(document.key()).build()
        : write
            .setKind(WriteItem.Kind.UPSERT)
            .setBody(document.body())
            .setTimestamp(item.getTimestamp())
            .setTtl(ANY_TTL.of(document))
            .addAllUnique(route.uniqueKeys().terms(epk, document))
            .build();
  }
}
