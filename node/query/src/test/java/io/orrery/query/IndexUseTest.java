package io.orrery.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Indexes do the work: a query loads few more items than it returns. */
class IndexUseTest {
  private static final int ITEMS = 24_000;
  private static final String DEFINITION =
      """
      {"indexingPolicy": {
        "excludedPaths": [{"path": "/hidden/*"}],
        "spatialIndexes": [{"path": "/at/*"}],
        "compositeIndexes": [[{"path": "/kind", "order": "ascending"}, {"path": "/n", "order": "descending"}]]}}
      """;
  private static final List<String> BODIES =
      IntStream.range(0, ITEMS)
          .mapToObj(
              n ->
                  """
      {"id":"%d","pk":%d,"n":%d,"kind":%d,"name":"item%05d","tags":[%d],"hidden":%d,
       "at":{"type":"Point","coordinates":[%s,%s]}}
      """
                      .formatted(
                          n, n % 12, n, n % 2, n, n % 1000, n, n % 200 / 10.0, n / 200 / 10.0))
          .toList();
  private static final TestContainer CONTAINER = TestContainer.of(DEFINITION, 2, BODIES);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      SELECT * FROM c WHERE c.n = 7                                            | 1
      SELECT * FROM c WHERE c.n >= 100 AND c.n < 130                           | 30
      SELECT * FROM c WHERE c.n > 100                                          | 100
      SELECT * FROM c WHERE STARTSWITH(c.name, 'item0012')                     | 10
      SELECT * FROM c WHERE c.name LIKE 'item0012%'                            | 10
      SELECT * FROM c WHERE c.n IN (1, 2, 3) OR c.name = 'item00009'           | 4
      SELECT * FROM c WHERE ARRAY_CONTAINS(c.tags, 5)                          | 24
      SELECT c.id FROM c JOIN t IN c.tags WHERE t = 5                          | 24
      SELECT * FROM c WHERE ARRAY_CONTAINS(c.tags, 5) AND c.pk = 5             | 8
      SELECT * FROM c WHERE c.kind = 1 AND c.n < 40                            | 20
      SELECT TOP 20 * FROM c ORDER BY c.name DESC                              | 20
      SELECT TOP 20 * FROM c WHERE c.kind = 1 ORDER BY c.n                     | 20
      SELECT TOP 20 * FROM c WHERE c.pk = 3 ORDER BY c.name                    | 20
      SELECT TOP 20 * FROM c ORDER BY c.kind DESC, c.n                         | 20
      SELECT * FROM c WHERE ST_DISTANCE(c.at, {type: 'Point', coordinates: [5, 5]}) < 25000 | 21
      """)
  void loadsAtMostTwiceWhatItReturns(String sql, int rows) {
    Page page = CONTAINER.page(sql, 100);
    assertThat(page.rows()).hasSize(rows);
    assertThat(page.metrics().retrievedDocuments()).isBetween((long) rows, 2L * rows);
    assertThat(page.metrics().usedIndexes()).isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      SELECT VALUE COUNT(1) FROM c                                 | [24000]
      SELECT VALUE COUNT(1) FROM c WHERE c.kind = 1 AND c.n >= 10  | [11995]
      SELECT VALUE COUNT(c.n) FROM c WHERE c.n >= 10               | [23990]
      SELECT VALUE MIN(c.name) FROM c                              | ["item00000"]
      SELECT VALUE MAX(c.n) FROM c WHERE c.n < 500                 | [499]
      """)
  void aggregatesWithoutLoading(String sql, String result) {
    Page page =
        CONTAINER.page(
            CONTAINER.prepare(sql),
            new PageRequest(KeyRange.ALL, 1, "", "", Duration.ofMinutes(1), () -> false));
    assertThat(Rows.of(page)).isEqualTo(Rows.json(result).elements());
    assertThat(page.metrics().retrievedDocuments()).isZero();
  }

  @Test
  void aWideRangeGoesOnWhenItsIndexIsDropped() {
    TestContainer dropped = new TestContainer(CONTAINER.target, TestContainer.NO_INDEX, 2);
    IntStream.range(0, ITEMS).forEach(n -> dropped.put(Rows.json(BODIES.get(n)), n + 1));
    Query query = CONTAINER.prepare("SELECT VALUE c.id FROM c WHERE c.n >= 10");
    List<Value> rows =
        Rows.all(
            next ->
                (next.isEmpty() ? CONTAINER : dropped)
                    .page(query, PageRequest.first(KeyRange.ALL, 5000).from(next)));
    assertThat(rows).hasSize(ITEMS - 10);
    assertThat(Set.copyOf(rows)).hasSize(ITEMS - 10);
  }

  @Test
  void namesTheIndexesThatItUsedAndLacked() {
    String sql = "SELECT * FROM c WHERE c.n < 3 AND c.hidden = 1";
    QueryMetrics metrics = CONTAINER.page(sql, 10).metrics();
    Value utilization =
        Rows.json(new String(Base64.getDecoder().decode(metrics.indexUtilization(false)), UTF_8));
    assertThat(utilization.get("UtilizedSingleIndexes").at(0).get("IndexSpec"))
        .isEqualTo(new Text("/n/?"));
    assertThat(utilization.get("PotentialSingleIndexes").at(0).get("IndexSpec"))
        .isEqualTo(new Text("/hidden/?"));
    assertThat(metrics.toHeader()).contains("retrievedDocumentCount=3;", "outputDocumentCount=1;");
    assertThat(CONTAINER.prepare(sql).explain())
        .contains("Partitions: all", "Find: by index, /n in a range");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      c.hidden         | excludes
      c.n, c.name      | composite index
      c.kind, c.n      | composite index
      c.n + 1          | not a path
      """)
  void refusesTheSortsThatAzureRefuses(String order, String reason) {
    assertThatThrownBy(() -> CONTAINER.page("SELECT * FROM c ORDER BY " + order, 1))
        .hasMessageContaining(reason);
  }
}
