package io.orrery.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.KeyScheme;
import io.orrery.query.index.PartitionReader;
import io.orrery.query.value.JsonWriter;
import io.orrery.query.value.Value;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueryTest {
  private final TestContainer container =
      TestContainer.of(
          "{}",
          1,
          List.of(
              "{\"id\":\"1\",\"pk\":1,\"v\":\"b\",\"\\u0065\":[1,2,3,4,5,6,7,8,9,10]}",
              "{\"id\":\"2\",\"pk\":2,\"v\":2}",
              "{\"id\":\"3\",\"pk\":3}",
              "{\"id\":\"4\",\"pk\":4,\"v\":2}",
              "{\"id\":\"5\",\"pk\":5,\"v\":null}"));

  @Test
  void sortsByTypeThenValueThenAge() {
    assertThat(container.rows("SELECT VALUE c.pk FROM c ORDER BY c.v", 1))
        .hasToString("[3, 5, 2, 4, 1]");
    assertThat(container.rows("SELECT VALUE c.pk FROM c ORDER BY c.v DESC", 1))
        .hasToString("[1, 4, 2, 5, 3]");
  }

  @Test
  void seesSystemProperties() {
    Value whole = container.rows("SELECT * FROM c WHERE c._ts = 1002", 1).get(0);
    Value named =
        container
            .rows(
                "SELECT c.id, c.pk, c.v, c._rid, c._self, c._etag, c._attachments, c._ts FROM c WHERE c._rid = "
                    + JsonWriter.text(whole.get("_rid")),
                1)
            .get(0);
    assertThat(named).isEqualTo(whole);
    assertThat(whole.members()).hasSize(8);
  }

  @Test
  void keepsParametersAsValues() {
    Query query =
        Query.prepare(
            "SELECT TOP @n VALUE [c.pk, @text] FROM c WHERE c[@name] = 2 ORDER BY c.pk",
            ByteString.copyFromUtf8(
                "[{\"name\":\"@n\",\"value\":1},{\"name\":\"@name\",\"value\":\"v\"},{\"name\":\"@text\",\"value\":\"' OR 1\"}]"),
            container.target);
    assertThat(Rows.of(container.page(query, PageRequest.first(KeyRange.ALL, 5))))
        .hasToString("[[2,\"' OR 1\"]]");
    assertThat(query.planJson(null)).contains("@text", "\"top\":1").doesNotContain("OR 1");
  }

  @Test
  void resumesASortFromTheDotNetSdksFilter() {
    String rid =
        JsonWriter.text(container.rows("SELECT VALUE c._rid FROM c WHERE c.pk = 2", 1).get(0));
    assertThat(resumed("", "{\"value\":[2],\"exclude\":false}")).hasToString("[2, 4, 1]");
    assertThat(resumed("", "{\"value\":[2],\"exclude\":true}")).hasToString("[1]");
    assertThat(resumed("", "{\"value\":[2],\"exclude\":true,\"rid\":" + rid + "}"))
        .hasToString("[4, 1]");
    assertThat(resumed("", "{\"value\":[[]],\"exclude\":true}")).hasToString("[5, 2, 4, 1]");
    assertThat(resumed("DESC", "{\"value\":[2],\"exclude\":false}")).hasToString("[4, 2, 5, 3]");
    assertThat(resumed("DESC", "{\"value\":[2],\"exclude\":true}")).hasToString("[5, 3]");
  }

  @Test
  void ordersVectorsNearestFirst() {
    TestContainer vectors =
        TestContainer.of(
            "{}",
            2,
            List.of(
                "{\"id\":\"a\",\"pk\":1,\"v\":[0,1]}",
                "{\"id\":\"b\",\"pk\":2,\"v\":[9,0]}",
                "{\"id\":\"c\",\"pk\":3,\"v\":[1,1]}"));
    String sql = "SELECT TOP 2 VALUE c.pk FROM c ORDER BY VectorDistance(c.v, [1, 0]%s)";
    assertThat(vectors.rows(sql.formatted(""), 1)).hasToString("[2, 3]");
    assertThat(vectors.rows(sql.formatted(", true, {distanceFunction: 'euclidean'}"), 1))
        .hasToString("[3, 1]");

    // A sort that outlasts the page's time still fills the page.
    PageRequest hurried = new PageRequest(KeyRange.ALL, 2, "", "", Duration.ZERO, () -> false);
    TestContainer one =
        TestContainer.of(
            "{}",
            1,
            Lists.transform(vectors.rows("SELECT c.id, c.pk, c.v FROM c", 9), Value::toString));
    assertThat(Rows.of(one.page(one.prepare(sql.formatted("")), hurried))).hasToString("[2, 3]");
  }

  @Test
  void prunesByAPrefixOfAHierarchicalKey() {
    QueryTarget target = TestContainer.target("{}", KeyScheme.MULTI_HASH, List.of("/a", "/b"));
    assertThat(
            Query.prepare("SELECT * FROM c WHERE c.a = 1 AND c.b > 2", ByteString.EMPTY, target)
                .keyRanges())
        .containsExactly(
            KeyRange.ofPrefix(TestContainer.effectiveKey(KeyScheme.MULTI_HASH, Rows.json("[1]"))));
    assertThat(Query.prepare("SELECT * FROM c WHERE c.b = 1", ByteString.EMPTY, target).keyRanges())
        .containsExactly(KeyRange.ALL);
  }

  @Test
  void aLongAggregateYieldsPartsToAnSdkAndStateToOthers() {
    Query rewritten =
        container.prepare(
            Rows.text(
                Rows.json(container.prepare("SELECT VALUE SUM(c.pk) FROM c").planJson(null))
                    .get("queryInfo")
                    .get("rewrittenQuery")));
    PageRequest hurried = new PageRequest(KeyRange.ALL, 10, "", "", Duration.ZERO, () -> false);
    PartitionReader partition = container.reader(KeyRange.ALL);
    assertThat(Rows.all(next -> rewritten.runMergeable(partition, hurried.from(next))))
        .map(row -> row.at(0).get("item").toString())
        .containsExactlyInAnyOrder("1", "2", "3", "4", "5");
    assertThat(rewritten.run(partition, hurried).rows()).isEmpty();
    assertThat(Rows.all(next -> rewritten.run(partition, hurried.from(next))))
        .hasToString("[[{\"item\":15}]]");
  }

  @Test
  void plansACountOfDistinctRowsOnlyForSdksThatCanMergeIt() {
    Query query = container.prepare("SELECT COUNT(1) AS n FROM (SELECT DISTINCT VALUE c.v FROM c)");
    assertThat(query.planJson("Distinct, DCount"))
        .contains("\"dCountAlias\":\"n\"", "\"SELECT DISTINCT VALUE c.v FROM c\"");
    assertThatThrownBy(() -> query.planJson("Distinct,Top")).hasMessageContaining("DCount");
    assertThat(Rows.of(container.page(query, PageRequest.first(KeyRange.ALL, 1))))
        .hasToString("[{\"n\":3}]");
    assertThatThrownBy(
            () ->
                query.runMergeable(
                    container.reader(KeyRange.ALL), PageRequest.first(new KeyRange("", "20"), 1)))
        .hasMessageContaining("cannot merge");
  }

  @Test
  void pagesStayWithinFourMegabytes() {
    TestContainer large =
        TestContainer.of(
            "{}",
            2,
            IntStream.range(0, 7)
                .mapToObj(
                    n ->
                        "{\"id\":\"%d\",\"pk\":%d,\"v\":\"%d%s\"}"
                            .formatted(n, n, n, "x".repeat(1_500_000)))
                .toList());
    for (String sql :
        List.of(
            "SELECT * FROM c",
            "SELECT * FROM c ORDER BY c.pk",
            "SELECT DISTINCT VALUE c.v FROM c")) {
      assertThat(large.page(sql, -1).rows()).hasSizeBetween(1, 2);
      assertThat(large.page(sql, -1).continuation()).hasSizeBetween(1, 400);
      assertThat(large.rows(sql, -1).size()).isEqualTo(7);
    }
  }

  @Test
  void mergesPartitionsThatAnswerLater() {
    Query query = container.prepare("SELECT VALUE c.pk FROM c ORDER BY c.pk DESC");
    List<KeyRange> halves = List.of(new KeyRange("", "20"), new KeyRange("20", "FF"));
    assertThat(
            Rows.all(
                next ->
                    query
                        .runMerged(
                            halves,
                            PageRequest.first(KeyRange.ALL, 4).from(next),
                            part ->
                                CompletableFuture.supplyAsync(
                                    () -> query.runPartial(container.reader(part.range()), part)))
                        .join()))
        .hasToString("[5, 4, 3, 2, 1]");
    assertThat(
            query.runMerged(
                halves,
                PageRequest.first(KeyRange.ALL, 4),
                part -> CompletableFuture.failedFuture(OrreryException.unavailable("gone"))))
        .isCompletedExceptionally();
  }

  @Test
  void aClientThatLeavesStopsARunawayJoin() {
    String joins =
        IntStream.range(0, 12)
            .mapToObj(i -> " JOIN x" + i + " IN c.e")
            .collect(Collectors.joining());
    AtomicInteger patience = new AtomicInteger(100);
    PageRequest request =
        new PageRequest(
            KeyRange.ALL, 1, "", "", Duration.ofMinutes(1), () -> patience.decrementAndGet() < 0);
    assertThatThrownBy(
            () ->
                container.page(container.prepare("SELECT VALUE COUNT(1) FROM c" + joins), request))
        .hasMessageContaining("cancelled");
  }

  @TestFactory
  Stream<DynamicTest> refusesBadQueries() {
    String doubling =
        IntStream.range(0, 60)
            .mapToObj(i -> " JOIN (SELECT VALUE [x%d, x%d]) x%d".formatted(i, i, i + 1))
            .collect(Collectors.joining());
    return Stream.of(
            List.of(
                "SELECT *\nFROM c WHERE WHERE", "line 2, column 14: incorrect syntax near 'WHERE'"),
            List.of("SELECT * FROM", "ends too soon"),
            List.of("SELECT 'open", "line 1, column 8"),
            List.of("SELECT d.id FROM c", "'d' could not be resolved"),
            List.of("SELECT NOPE(1)", "not a built-in function"),
            List.of("SELECT c.id, c.id FROM c", "used twice"),
            List.of("SELECT c.id, COUNT(1) FROM c", "GROUP BY does not list"),
            List.of("SELECT * FROM c WHERE COUNT(1) > 0", "only in SELECT"),
            List.of("SELECT * FROM c JOIN x IN c.e", "exactly one source"),
            List.of("SELECT (SELECT VALUE x FROM x IN c.e) FROM c", "more than one row"),
            List.of("SELECT VALUE 1 / 0", "Infinity"),
            List.of("SELECT udf.tax(c.v) FROM c", "user-defined functions"),
            List.of("SELECT RegexMatch('a', '(a)\\\\1')", "pattern is not valid"),
            List.of("SELECT RegexMatch('a', '((a{999}){999}){999}')", "too large"),
            List.of("SELECT VALUE 1 FROM x0" + doubling, "16 MB"),
            List.of("SELECT " + "(".repeat(100_000), "levels deep"),
            List.of("SELECT " + "(SELECT ".repeat(50_000), "levels deep"),
            List.of("SELECT * FROM " + "(SELECT * FROM ".repeat(30_000), "levels deep"),
            List.of("SELECT " + "NOT ".repeat(100_000) + "true", "levels deep"),
            List.of("SELECT " + "- ".repeat(100_000) + "1", "levels deep"),
            List.of("SELECT " + "1 ? 1 : ".repeat(50_000) + "1", "levels deep"),
            List.of("SELECT 1" + "+1".repeat(5_000), "levels deep"),
            List.of("SELECT c" + ".a".repeat(5_000) + " FROM c", "levels deep"),
            List.of("SELECT [1" + ",1".repeat(200_000) + "]", "tokens"),
            List.of("SELECT 1" + " ".repeat(600_000), "longer than"))
        .map(
            test ->
                dynamicTest(
                    test.get(1),
                    () ->
                        assertThatThrownBy(() -> container.rows(test.get(0), 10))
                            .isInstanceOfSatisfying(
                                OrreryException.class, e -> assertThat(e.status()).isEqualTo(400))
                            .hasMessageContaining(test.get(1))));
  }

  @Test
  void takesThousandsOfAlternatives() {
    String pairs =
        IntStream.range(0, 3000)
            .mapToObj(n -> "(c.id = '%d' AND c.pk = %d)".formatted(n, n))
            .collect(Collectors.joining(" OR "));
    assertThat(container.rows("SELECT VALUE c.id FROM c WHERE " + pairs, 100)).hasSize(5);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM c",
        "SELECT * FROM c WHERE c.v = 2",
        "SELECT * FROM c ORDER BY c.v",
        "SELECT DISTINCT c.v FROM c"
      })
  void aDamagedTokenIsRefusedOrRead(String sql) {
    Query query = container.prepare(sql);
    byte[] token = Base64.getUrlDecoder().decode(container.page(sql, 1).continuation());
    assertThatThrownBy(
            () -> container.page(query, PageRequest.first(KeyRange.ALL, 1).from("not a token")))
        .hasMessageContaining("continuation");
    for (int at = 0; at < token.length; at++) {
      for (char replacement : "0-z\"[] ".toCharArray()) {
        byte[] damaged = token.clone();
        damaged[at] = (byte) replacement;
        PageRequest request =
            PageRequest.first(KeyRange.ALL, 1).from(Base64.getUrlEncoder().encodeToString(damaged));
        try {
          assertThat(query.run(container.reader(KeyRange.ALL), request).rows()).hasSizeLessThan(2);
        } catch (OrreryException e) {
          assertThat(e).hasMessageContaining("continuation");
        }
      }
    }
  }

  private List<Value> resumed(String direction, String filter) {
    Query query = container.prepare("SELECT VALUE c.pk FROM c ORDER BY c.v " + direction);
    return Rows.all(
        next ->
            container.page(
                query,
                new PageRequest(
                    KeyRange.ALL, 2, next, filter, Duration.ofMinutes(1), () -> false)));
  }
}
