package io.orrery.engine;

import com.google.protobuf.ByteString;
import io.orrery.model.Document;
import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import io.orrery.model.ResourceIds;
import io.orrery.proto.api.PartitionKey;
import io.orrery.proto.api.ReadItem;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.WriteItem;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.peer.ItemRead;
import io.orrery.proto.peer.ItemWrite;
import io.orrery.proto.peer.PartitionCall;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Point reads and writes of items. */
final class ItemOperations {
  /** A larger body is parsed off the event loop. */
  private static final int INLINE_BYTES = 64 << 10;

  private final Router router;
  private final Executor parsers;

  ItemOperations(Router router, Executor parsers) {
    this.router = router;
    this.parsers = parsers;
  }

  CompletableFuture<Response> read(Request request, Engine.Entrance entrance, Route route) {
    ReadItem read = request.getReadItem();
    ByteString epk = route.effectiveKey(read.getKey(), false);
    PartitionCall.Builder call =
        PartitionCall.newBuilder().setRead(address(request, epk, read.getId()));
    return router
        .send(request, entrance, route, route.rangeOf(epk), call)
        .thenApply(
            served -> {
              if (served.reply().getItemsCount() == 0) {
                return refuse(served.response(), 404);
              }
              Item item = served.reply().getItems(0);
              String etag = route.renderer().etag(item.getLsn());
              Response.Builder response = served.response().setEtag(etag);
              return etag.equals(read.getIfNoneMatch())
                  ? response.setStatus(304).build()
                  : response.setBody(route.renderer().render(item)).build();
            });
  }

  CompletableFuture<Response> write(Request request, Engine.Entrance entrance, Route route) {
    if (request.getWriteItem().getBody().size() <= INLINE_BYTES) {
      return send(request, entrance, route, prepare(request, route));
    }
    return CompletableFuture.supplyAsync(() -> prepare(request, route), parsers)
        .thenCompose(write -> send(request, entrance, route, write));
  }

  private CompletableFuture<Response> send(
      Request request, Engine.Entrance entrance, Route route, ItemWrite write) {
    Route.Range range = route.rangeOf(write.getItem().getEpk());
    return router
        .send(request, entrance, route, range, PartitionCall.newBuilder().setWrite(write))
        .thenApply(
            served -> {
              Outcome outcome = served.reply().getOutcome();
              Response.Builder response = served.response().setStatus(outcome.getStatus());
              if (outcome.getStatus() >= 400) {
                return refuse(response, outcome.getStatus());
              }
              if (write.getKind() == WriteItem.Kind.DELETE) {
                return response.build();
              }
              if (!request.getWriteItem().getMinimal()) {
                Item written =
                    Item.newBuilder()
                        .setLsn(outcome.getLsn())
                        .setNumber(outcome.getItemNumber())
                        .setTimestamp(outcome.getTimestamp())
                        .setBody(write.getBody())
                        .build();
                response.setBody(route.renderer().render(written));
              }
              return response.setEtag(route.renderer().etag(outcome.getLsn())).build();
            });
  }

  private static ItemWrite prepare(Request request, Route route) {
    WriteItem asked = request.getWriteItem();
    if (asked.getKind() == WriteItem.Kind.UNRECOGNIZED) {
      throw OrreryException.badRequest("The kind of write is not known.");
    }
    ItemWrite.Builder write = ItemWrite.newBuilder().setKind(asked.getKind());
    if (!asked.getIfMatch().isEmpty() && !asked.getIfMatch().equals("*")) {
      write.setIfLsn(route.renderer().lsnOf(asked.getIfMatch()));
    }
    if (asked.getKind() == WriteItem.Kind.DELETE) {
      ByteString epk = route.effectiveKey(asked.getKey(), false);
      return write
          .setItem(address(request, epk, asked.getId()))
          .setKey(storable(asked.getKey()))
          .build();
    }
    Document document = route.parser().parse(asked.getBody());
    ByteString epk = route.effectiveKey(document.key(), false);
    if (asked.hasKey() && !sameKey(asked.getKey(), document.key())) {
      throw new OrreryException(
          400, 1001, "The partition key of the request differs from the one in the item.");
    }
    ItemRead.Builder item = ItemRead.newBuilder().setEpk(epk);
    if (asked.getKind() == WriteItem.Kind.REPLACE) {
      item = address(request, epk, asked.getId());
      if (item.getNumber() == 0 && !item.getId().equals(document.id())) {
        throw OrreryException.badRequest("A replace cannot change an item's id.");
      }
    }
    return write.setItem(item.setId(document.id())).setBody(document.body()).build();
  }

  private static ItemRead.Builder address(Request request, ByteString epk, String id) {
    ItemRead.Builder item = ItemRead.newBuilder().setEpk(epk);
    if (request.getTarget().getByRid()) {
      return item.setNumber(ResourceIds.itemNumber(id));
    }
    if (id.isEmpty() || id.length() > Limits.MAX_ID_BYTES) {
      throw OrreryException.badRequest("An id must have 1 to " + Limits.MAX_ID_BYTES + " bytes.");
    }
    return item.setId(id);
  }

  private static PartitionKey storable(PartitionKey key) {
    if (key.getSerializedSize() > Limits.MAX_KEY_LEVELS * (Limits.MAX_KEY_BYTES + 16)) {
      throw OrreryException.badRequest(
          "A partition key may have up to " + Limits.MAX_KEY_BYTES + " bytes.");
    }
    return key;
  }

  private static boolean sameKey(PartitionKey one, PartitionKey other) {
    return one.getValuesList().equals(other.getValuesList());
  }

  private static Response refuse(Response.Builder response, int status) {
    String why =
        switch (status) {
          case 404 -> "There is no item with that id and partition key.";
          case 409 -> "An item with that id and partition key already exists.";
          default -> "The item has changed since it was read.";
        };
    return response.setStatus(status).setMessage(why).build();
  }
}
