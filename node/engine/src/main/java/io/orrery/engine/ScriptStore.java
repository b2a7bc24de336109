package io.orrery.engine;

import static io.orrery.model.OrreryException.badRequest;

import com.google.protobuf.ByteString;
import io.orrery.model.Charges;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.ReadFeed;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.WriteItem;
import io.orrery.proto.log.Item;
import io.orrery.proto.peer.ItemWrite;
import io.orrery.proto.peer.ScriptCall;
import io.orrery.query.Page;
import io.orrery.query.PageRequest;
import io.orrery.query.Query;
import io.orrery.query.index.EditedPartition;
import io.orrery.query.index.IndexedPartition;
import io.orrery.query.index.Lookups;
import io.orrery.script.Store;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Carries out what a script asks for, in its transaction and its logical partition. */
final class ScriptStore implements Store {
  private static final Duration PAGE_TIME = Duration.ofSeconds(1);

  private final ScriptCall call;
  private final Transaction transaction;
  private final PartitionReads reads;
  private final Route route;
  private final EditedPartition partition;
  private final List<Lookups.Entry> expired;
  private final Set<ByteString> written = new HashSet<>();

  /** Writes are indexed only once a query needs them. */
  private final Map<ByteString, Optional<Item>> unindexed = new HashMap<>();

  ScriptStore(
      ScriptCall call,
      Transaction transaction,
      PartitionReads reads,
      IndexedPartition before,
      List<Lookups.Entry> expired) {
    this.call = call;
    this.transaction = transaction;
    this.reads = reads;
    this.expired = expired;
    route = reads.route();
    partition = new EditedPartition(before);
    transaction.onEdit((place, item) -> unindexed.put(place, Optional.ofNullable(item)));
  }

  @Override
  public Response execute(Request request) {
    try {
      return switch (request.getOperationCase()) {
        case WRITE_ITEM -> item(request.getWriteItem().toBuilder(), request.getTarget());
        case READ_ITEM ->
            item(
                WriteItem.newBuilder()
                    .setKind(WriteItem.Kind.READ)
                    .setId(request.getReadItem().getId())
                    .setIfNoneMatch(request.getReadItem().getIfNoneMatch()),
                request.getTarget());
        case QUERY ->
            query(
                request.getQuery().getText(),
                request.getQuery().getParameters(),
                request.getQuery().getScope());
        case READ_FEED -> query("SELECT * FROM c", ByteString.EMPTY, request.getReadFeed());
        default -> throw badRequest("A script cannot do that.");
      };
    } catch (OrreryException refusal) {
      return refusal.toResponse();
    }
  }

  private Response item(WriteItem.Builder asked, Target target) {
    ItemWrite write =
        ItemWrites.prepare(asked.setKey(call.getKey()).build(), target.getByRid(), route);
    return ItemWrites.answer(
            Response.newBuilder(), write, transaction.execute(write).build(), route)
        .build();
  }

  private Response query(String text, ByteString parameters, ReadFeed scope) {
    unindexed.forEach((place, item) -> partition.put(place, item.orElse(null)));
    written.addAll(unindexed.keySet());
    unindexed.clear();
    try (ScriptFunctions functions = new ScriptFunctions(reads.sandbox(), route)) {
      PageRequest request =
          new PageRequest(
              Span.ofKey(call.getEpk()).keys(),
              FeedOperations.pageSize(scope.getPage()),
              scope.getPage().getContinuation(),
              "",
              PAGE_TIME,
              () -> false);
      Page page =
          Query.prepare(text, parameters, route.queryTarget(), functions)
              .run(reads.live(partition.reader(), expired, written::contains), request);
      transaction.charge(
          call.getEpk(),
          Charges.search(
              request.continuation().isEmpty(),
              page.metrics().retrievedDocuments(),
              page.metrics().retrievedBytes(),
              page.metrics().indexEntries()));
      return Response.newBuilder()
          .setStatus(200)
          .addAllItems(page.rows())
          .setContinuation(page.continuation())
          .build();
    }
  }
}
