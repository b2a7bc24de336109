package io.orrery.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import io.orrery.model.Containers;
import io.orrery.model.Document;
import io.orrery.model.PartitionKeys;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Database;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.log.Item;
import io.orrery.query.KeyRange;
import io.orrery.query.Page;
import io.orrery.query.PageRequest;
import io.orrery.query.Query;
import io.orrery.query.index.EditedPartition;
import java.util.List;
import java.util.stream.Stream;

/** One partition in memory, with the real indexes. Its partition key is /k. */
final class FuzzedContainer {
  /** The id of the items that are not under the key "a". */
  static final String SECRET = "hidden-item";

  static final List<ByteString> ITEMS =
      Stream.of(
              "{'id':'one','k':'a','n':1,'tags':['x','y'],'o':{'p':null,'q':[1,{'r':true}]}}",
              "{'id':'two','k':'a','n':2.5,'tags':['z'],'at':'2020-02-29T01:02:03.0000000Z'}",
              "{'id':'three','k':'a','n':3,'tags':[],'g':{'type':'Point','coordinates':[1,2]}}",
              "{'id':'" + SECRET + "','k':'b','n':4,'tags':['x']}",
              "{'id':'" + SECRET + "','k':'c','n':0.5,'tags':['x']}",
              "{'id':'" + SECRET + "','k':7,'n':'text','tags':['x']}")
          .map(FuzzedContainer::json)
          .toList();

  private static final Container DEFINITION =
      Containers.parse(
              json(
                  "{'id':'c','partitionKey':{'paths':['/k'],'version':2},'indexingPolicy':{'spatialIndexes':[{'path':'/g/*','types':['Point','Polygon']}],'compositeIndexes':[[{'path':'/k'},{'path':'/n'}]]}}"))
          .toBuilder()
          .setNumber(2)
          .setDatabase(1)
          .addPartitions(Partition.newBuilder().setMaxExclusive("FF"))
          .build();
  private static final Route ROUTE =
      new Route(Database.newBuilder().setNumber(1).build(), DEFINITION);

  final Route route = ROUTE;
  private final EditedPartition partition = EditedPartition.empty(route.indexPolicy());

  FuzzedContainer() {
    this(ITEMS);
  }

  FuzzedContainer(List<ByteString> items) {
    long number = 0;
    for (ByteString json : items) {
      Document item = route.parser().parse(json);
      number++;
      partition.put(
          route.effectiveKey(item.key(), false).concat(ByteString.copyFromUtf8(item.id())),
          Item.newBuilder().setNumber(number).setLsn(number).setBody(item.body()).build());
    }
  }

  KeyRange keyA() {
    return Span.ofKey(route.effectiveKey(PartitionKeys.fromJson("[\"a\"]"), false)).keys();
  }

  Query prepare(String sql) {
    return Query.prepare(sql, json("[{'name':'@p','value':[1,'a']}]"), route.queryTarget());
  }

  Page page(Query query, PageRequest request) {
    return query
        .runMerged(
            List.of(KeyRange.ALL),
            request,
            part -> completedFuture(query.runPartial(partition.reader(), part)))
        .join();
  }

  private static ByteString json(String text) {
    return ByteString.copyFromUtf8(text.replace('\'', '"'));
  }
}
