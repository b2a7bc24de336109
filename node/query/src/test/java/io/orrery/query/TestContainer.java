package io.orrery.query;

import com.google.protobuf.ByteString;
import io.orrery.model.PartitionKeys;
import io.orrery.proto.EffectiveKeys;
import io.orrery.proto.api.KeyScheme;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.log.Item;
import io.orrery.query.index.EditedPartition;
import io.orrery.query.index.IndexPolicy;
import io.orrery.query.index.PartitionReader;
import io.orrery.query.run.Futures;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.JsonWriter;
import io.orrery.query.value.Value;
import io.orrery.query.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A container in memory, partitioned by /pk, with the real indexes. */
final class TestContainer {
  static final IndexPolicy NO_INDEX =
      IndexPolicy.parse(ByteString.copyFromUtf8("{\"indexingMode\":\"none\"}"));

  final QueryTarget target;
  final List<KeyRange> ranges = new ArrayList<>();
  private final List<EditedPartition> partitions = new ArrayList<>();
  private long lastNumber;

  /** The partitions' policy may lag behind the definition's, as it does in a rebuild. */
  TestContainer(QueryTarget target, IndexPolicy built, int count) {
    this.target = target;
    List<String> bounds = EffectiveKeys.boundaries(KeyScheme.HASH_V2, count);
    for (int i = 0; i < count; i++) {
      ranges.add(new KeyRange(bounds.get(i), bounds.get(i + 1)));
      partitions.add(EditedPartition.empty(built));
    }
  }

  static TestContainer of(String definition, int partitions, List<String> items) {
    QueryTarget target = target(definition, KeyScheme.HASH_V2, List.of("/pk"));
    TestContainer container = new TestContainer(target, target.policy(), partitions);
    items.forEach(item -> container.put(Rows.json(item), ++container.lastNumber));
    return container;
  }

  static QueryTarget target(String definition, KeyScheme scheme, List<String> keyPaths) {
    return QueryTarget.of(
        Container.newBuilder()
            .setNumber(1)
            .setDatabase(1)
            .setKeyScheme(scheme)
            .addAllKeyPaths(keyPaths)
            .setDefinition(ByteString.copyFromUtf8(definition))
            .build());
  }

  static byte[] effectiveKey(KeyScheme scheme, Value values) {
    return EffectiveKeys.of(scheme, PartitionKeys.fromJson(values.toString()));
  }

  static byte[] keyOf(Value item) {
    return effectiveKey(
        KeyScheme.HASH_V2,
        JsonArray.of(item.get("pk").isDefined() ? item.get("pk") : Values.EMPTY_OBJECT));
  }

  void put(Value item, long number) {
    byte[] key = keyOf(item);
    holding(KeyRange.ofPrefix(key))
        .put(
            ByteString.copyFrom(key).concat(JsonWriter.bytes(item.get("id"))),
            Item.newBuilder()
                .setNumber(number)
                .setLsn(number)
                .setTimestamp(1_000 + number)
                .setBody(JsonWriter.bytes(item))
                .build());
  }

  PartitionReader reader(KeyRange range) {
    return holding(range).reader();
  }

  Query prepare(String sql) {
    return Query.prepare(sql, ByteString.EMPTY, target);
  }

  Page page(Query query, PageRequest request) {
    return Futures.join(
        query.runMerged(
            ranges,
            request,
            part ->
                CompletableFuture.completedFuture(query.runPartial(reader(part.range()), part))));
  }

  Page page(String sql, int size) {
    return page(prepare(sql), PageRequest.first(KeyRange.ALL, size));
  }

  List<Value> rows(String sql, int pageSize) {
    Query query = prepare(sql);
    return Rows.all(next -> page(query, PageRequest.first(KeyRange.ALL, pageSize).from(next)));
  }

  private EditedPartition holding(KeyRange range) {
    return partitions.get(
        IntStream.range(0, ranges.size())
            .filter(i -> ranges.get(i).intersect(range).isPresent())
            .findFirst()
            .orElseThrow());
  }
}
