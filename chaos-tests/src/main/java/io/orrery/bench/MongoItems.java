package io.orrery.bench;

import static com.google.common.base.Verify.verify;
import static com.google.common.base.Verify.verifyNotNull;
import static com.mongodb.client.model.Filters.eq;

import com.mongodb.ReadConcern;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoIterable;
import com.mongodb.client.model.Accumulators;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Indexes;
import com.mongodb.client.model.InsertManyOptions;
import io.orrery.proto.api.ConsistencyLevel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.bson.Document;
import org.bson.RawBsonDocument;

/** Drives MongoDB's primary through its blocking driver, with a thread for each lane. */
final class MongoItems implements Store {
  private final MongoClient client;
  private final MongoCollection<RawBsonDocument> items;
  private final MongoCollection<RawBsonDocument> linearizable;

  /** A lane's next operation starts on its own thread, so no other has to be woken for it. */
  private final Map<Integer, ExecutorService> lanes = new ConcurrentHashMap<>();

  /** Closing this closes the client. */
  MongoItems(MongoClient client) {
    this.client = client;
    items =
        client
            .getDatabase("bench")
            .getCollection("items", RawBsonDocument.class)
            .withWriteConcern(WriteConcern.MAJORITY.withJournal(true))
            .withReadConcern(ReadConcern.LOCAL);
    linearizable = items.withReadConcern(ReadConcern.LINEARIZABLE);
    items.createIndex(Indexes.ascending("$**"));
  }

  @Override
  public CompletableFuture<?> create(int lane, long number, byte[] json) {
    return on(lane, () -> items.insertOne(FlatBson.fromJson(json)));
  }

  @Override
  public CompletableFuture<?> createAll(int lane, List<byte[]> documents) {
    return on(
        lane,
        () ->
            items.insertMany(
                documents.stream().map(FlatBson::fromJson).toList(),
                new InsertManyOptions().ordered(false)));
  }

  @Override
  public CompletableFuture<?> set(int lane, long number, String field, String value) {
    Document change = new Document("$set", new Document(field, value));
    return on(lane, () -> items.updateOne(eq(Documents.id(number)), change).getModifiedCount())
        .thenAccept(count -> verify(count == 1, "An update changed %s documents", count));
  }

  @Override
  public CompletableFuture<byte[]> read(int lane, long number, ConsistencyLevel level) {
    MongoCollection<RawBsonDocument> from = level == ConsistencyLevel.STRONG ? linearizable : items;
    return on(
        lane,
        () ->
            FlatBson.toJson(
                verifyNotNull(
                    from.find(eq(Documents.id(number))).first(), "Document %s is gone", number)));
  }

  @Override
  public CompletableFuture<List<byte[]>> query(int lane, Queries.Kind kind, long parameter) {
    MongoIterable<RawBsonDocument> rows =
        switch (kind) {
          case LOOKUP -> items.find(eq("f8", (int) parameter));
          case SCAN ->
              items
                  .aggregate(
                      List.of(
                          Aggregates.match(Filters.mod("f8", 2, parameter)),
                          Aggregates.group("$f9", Accumulators.sum("n", 1)),
                          Aggregates.project(
                              new Document("_id", 0).append("bucket", "$_id").append("n", 1))))
                  .hint(new Document("$natural", 1));
        };
    return on(lane, () -> rows.map(FlatBson::toJson).into(new ArrayList<>()));
  }

  @Override
  public void close() {
    lanes.values().forEach(ExecutorService::shutdownNow);
    client.close();
  }

  private <T> CompletableFuture<T> on(int lane, Supplier<T> operation) {
    return CompletableFuture.supplyAsync(
        operation, lanes.computeIfAbsent(lane, first -> Executors.newSingleThreadExecutor()));
  }
}
