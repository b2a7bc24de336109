package io.orrery.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.orrery.proto.EffectiveKeys;
import io.orrery.proto.api.KeyScheme;
import io.orrery.query.index.IndexPolicy;
import io.orrery.query.value.JsonWriter;
import io.orrery.query.value.Value;
import io.orrery.query.value.Values;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a query is run, it gives the rows that it gives over a plain list in one page. */
class SameRowsPropertyTest {
  private static final QueryTarget TARGET =
      TestContainer.target(RandomQueries.DEFINITION, KeyScheme.HASH_V2, List.of("/pk"));
  private static final int QUERIES = Integer.getInteger("orrery.queries", 120);

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void withAndWithoutIndexesAtAnyPageSizeOnOnePartitionAndMany(long seed) {
    RandomQueries make = new RandomQueries(seed);
    Random random = new Random(seed);
    List<Value> items = IntStream.range(0, 70).mapToObj(make::item).toList();
    TestContainer one = load(items, TARGET.policy(), 1);
    TestContainer unindexed = load(items, TestContainer.NO_INDEX, 1);
    TestContainer two = load(items, TARGET.policy(), 2);
    List<TestContainer> split =
        List.of(load(items, TARGET.policy(), 8), load(items, TestContainer.NO_INDEX, 8));
    int answered = 0;
    for (int i = 0; i < QUERIES; i++) {
      String sql = make.query();
      List<Value> expected = reference(sql, items);
      answered += expected.size() > 1 ? 1 : 0;
      int size = 1 + random.nextInt(random.nextBoolean() ? 4 : 100);
      check(sql, one.rows(sql, size), expected);
      check(sql, unindexed.rows(sql, size), expected);
      List<Value> whole = two.rows(sql, size);
      check(sql, whole, expected);

      // No time, so that every page ends at once; a split; and indexes that come and go.
      Query query = two.prepare(sql);
      AtomicInteger pagesBeforeSplit = new AtomicInteger(random.nextInt(4));
      check(
          sql,
          Rows.all(
              next ->
                  (pagesBeforeSplit.getAndDecrement() > 0 ? two : split.get(random.nextInt(2)))
                      .page(
                          query,
                          new PageRequest(
                              KeyRange.ALL, size + 5, next, "", Duration.ZERO, () -> false))),
          expected);

      int offset = random.nextInt(6);
      int limit = random.nextInt(9);
      assertThat(two.rows(sql + " OFFSET " + offset + " LIMIT " + limit, 1 + random.nextInt(5)))
          .as(sql)
          .isEqualTo(whole.stream().skip(offset).limit(limit).toList());

      Value key = items.get(random.nextInt(items.size())).get("pk");
      List<Value> ofKey = items.stream().filter(item -> item.get("pk").equals(key)).toList();
      KeyRange range = KeyRange.ofPrefix(TestContainer.keyOf(ofKey.get(0)));
      check(
          sql,
          Rows.all(next -> query.run(two.reader(range), PageRequest.first(range, size).from(next))),
          reference(sql, ofKey));
    }
    assertThat(answered).as("queries with several rows").isGreaterThan(QUERIES / 3);
  }

  /** The two halves number their items alike, as real partitions do. */
  private static TestContainer load(List<Value> items, IndexPolicy built, int partitions) {
    TestContainer container = new TestContainer(TARGET, built, partitions);
    KeyRange lower = new KeyRange("", EffectiveKeys.boundaries(KeyScheme.HASH_V2, 2).get(1));
    long[] numbers = new long[2];
    for (Value item : items) {
      container.put(
          item, ++numbers[partitions > 1 && lower.contains(TestContainer.keyOf(item)) ? 1 : 0]);
    }
    return container;
  }

  private static List<Value> reference(String sql, List<Value> items) {
    return Rows.of(
        Query.prepare(sql, ByteString.EMPTY)
            .runOver(Lists.transform(items, JsonWriter::bytes), -1, ""));
  }

  private static void check(String sql, List<Value> actual, List<Value> expected) {
    assertThat(Rows.sorted(actual)).as(sql).isEqualTo(Rows.sorted(expected));
    assertThat(sortKeys(actual)).as(sql).isEqualTo(sortKeys(expected));
  }

  private static List<List<Value>> sortKeys(List<Value> rows) {
    return rows.stream()
        .map(row -> Values.unbox(row.get("keys")).stream().map(Values::sortKey).toList())
        .toList();
  }
}
