package io.orrery.query;

import static io.orrery.query.value.Atom.FALSE;
import static io.orrery.query.value.Atom.TRUE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.orrery.model.OrreryException;
import io.orrery.proto.EffectiveKeys;
import io.orrery.proto.api.KeyScheme;
import io.orrery.query.syntax.Select;
import io.orrery.query.syntax.SqlText;
import io.orrery.query.syntax.Syntax;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.JsonObject;
import io.orrery.query.value.JsonWriter;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Microsoft's cases for results, syntax and query plans. */
class ConformanceTest {
  private static final String PLACEHOLDER = "{documentdb-formattableorderbyquery-filter}";

  /**
   * Its distances differ from the exact arcs by less than a tenth of a millimetre, which is more
   * than the 1e-12 that the other cases allow.
   */
  private static final Value DISTANCE_CASE = new Text("samples/st-distance");

  /**
   * These expect every partition to be read, though they fix the first level of a two-level key.
   */
  private static final Map<String, String> PRUNED_TO_PREFIX =
      Map.of(
          "plan/multiplekeys/multi-key-is-defined", "[true]",
          "plan/rangepartitionkey/multipe-keys-and-one-equality-with-null", "[null]");

  /** What Azure refuses and Orrery answers: an index that is computed. */
  private static final Value ANSWERED_ERROR = new Text("SC2990");

  @TestFactory
  Stream<DynamicTest> results() throws IOException {
    return Rows.cases(
        "queries.jsonl",
        test -> true,
        test -> {
          List<String> items = Lists.transform(test.get("documents").elements(), Value::toString);
          List<Value> actual =
              TestContainer.of("{}", 3, items).rows(Rows.text(test.get("query")), 2);
          List<Value> expected = test.get("expected").elements();
          boolean ordered = test.get("ordered") == TRUE;
          double tolerance = test.get("name").equals(DISTANCE_CASE) ? 3e-8 : 1e-12;
          assertThat(comparable(actual, ordered))
              .as("%s", test.get("name"))
              .usingElementComparator((one, other) -> close(one, other, tolerance) ? 0 : 1)
              .containsExactlyElementsOf(comparable(expected, ordered));
        });
  }

  @TestFactory
  Stream<DynamicTest> syntax() throws IOException {
    QueryTarget target = TestContainer.target("{}", KeyScheme.HASH_V2, List.of("/pk"));
    return Rows.cases(
        "syntax.jsonl",
        test -> true,
        test -> {
          String sql = Rows.text(test.get("query"));
          if (test.get("valid") == FALSE) {
            assertThatThrownBy(() -> Syntax.parse(sql), "%s", sql)
                .hasMessageMatching("Syntax error at line \\d+, column \\d+: .*");
            return;
          }
          Select tree = Syntax.parse(sql);
          assertThat(Syntax.parse(SqlText.of(tree)).withFrom(tree.from())).isEqualTo(tree);
          if (test.get("serviceError").isDefined()
              && !test.get("serviceError").get("code").equals(ANSWERED_ERROR)) {
            assertThatThrownBy(
                    () -> Query.prepare(sql, ByteString.EMPTY, target).planJson(null), "%s", sql)
                .isInstanceOf(OrreryException.class);
          } else if (Rows.text(test.get("name")).startsWith("linq/")
              && !sql.contains("FullText")
              && !tree.ranked()) {
            assertThat(Query.prepare(sql, ByteString.EMPTY, target).planJson(null))
                .contains("queryRanges");
          }
        });
  }

  @TestFactory
  Stream<DynamicTest> plans() throws IOException {
    return Rows.cases(
        "query-plans.jsonl",
        test -> !test.get("expected").get("hybridSearchQueryInfo").isDefined(),
        test -> {
          Value expected = test.get("expected");
          if (expected.get("error").isDefined()) {
            assertThatThrownBy(() -> plan(test), "%s", test.get("query"))
                .isInstanceOf(OrreryException.class);
            return;
          }
          Value plan = plan(test);
          assertThat(plan.get("queryRanges").elements())
              .as("%s", test.get("query"))
              .isEqualTo(expectedRanges(test));
          expected
              .get("queryInfo")
              .members()
              .forEach(
                  (field, value) ->
                      assertThat(asTrees(field, plan.get("queryInfo").get(field)))
                          .as("%s of %s", field, test.get("query"))
                          .isEqualTo(asTrees(field, value)));
        });
  }

  private static Value plan(Value test) {
    String definition =
        """
        {"geospatialConfig": {"type": %s},
         "vectorEmbeddingPolicy": {"vectorEmbeddings": [{"path": "/embedding", "distanceFunction": %s}]}}
        """
            .formatted(
                orNull(test.get("geospatialType")), orNull(test.get("vectorDistanceFunction")));
    // No container can have /key[0], which names a property and not an element.
    List<String> paths =
        test.get("partitionKeyPaths").elements().stream()
            .map(path -> Rows.text(path).replace("key[0]", "'key[0]'"))
            .toList();
    QueryTarget target =
        TestContainer.target(
            definition, paths.size() > 1 ? KeyScheme.MULTI_HASH : KeyScheme.HASH_V2, paths);
    return Rows.json(
        Query.prepare(
                Rows.text(test.get("query")),
                ByteString.copyFromUtf8(orNull(test.get("parameters"))),
                target)
            .planJson(null));
  }

  private static String orNull(Value value) {
    return value.isDefined() ? JsonWriter.text(value) : "null";
  }

  private static List<Value> expectedRanges(Value test) {
    String prefix = PRUNED_TO_PREFIX.get(Rows.text(test.get("name")));
    if (prefix != null) {
      KeyRange range =
          KeyRange.ofPrefix(TestContainer.effectiveKey(KeyScheme.MULTI_HASH, Rows.json(prefix)));
      return List.of(
          JsonObject.of(
              List.of("min", "max", "isMinInclusive", "isMaxInclusive"),
              List.of(new Text(range.min()), new Text(range.max()), TRUE, FALSE)));
    }
    return test.get("expected").get("queryRanges").elements().stream()
        .map(ConformanceTest::hashed)
        .sorted(Comparator.comparing(range -> Rows.text(range.get("min"))))
        .toList();
  }

  private static Value hashed(Value range) {
    Map<String, Value> members = new LinkedHashMap<>(range.members());
    for (String end : List.of("min", "max")) {
      Value key = range.get(end);
      members.put(
          end,
          new Text(
              key instanceof Text
                  ? "FF"
                  : key.elements().isEmpty()
                      ? ""
                      : EffectiveKeys.toHex(
                          TestContainer.effectiveKey(KeyScheme.MULTI_HASH, key))));
    }
    return JsonObject.of(List.copyOf(members.keySet()), List.copyOf(members.values()));
  }

  private static Object asTrees(String field, Value value) {
    if (field.endsWith("Expressions")) {
      return value.elements().stream()
          .map(sql -> Syntax.parse("SELECT VALUE " + Rows.text(sql)))
          .toList();
    }
    boolean query =
        field.equals("rewrittenQuery") && value instanceof Text sql && !sql.value().isEmpty();
    return query ? Syntax.parse(Rows.text(value).replace(PLACEHOLDER, "@placeholder")) : value;
  }

  private static List<Value> comparable(List<Value> rows, boolean ordered) {
    List<Value> bare = rows.stream().map(ConformanceTest::withoutSystemProperties).toList();
    return ordered ? bare : Rows.sorted(bare);
  }

  private static Value withoutSystemProperties(Value row) {
    Map<String, Value> members = new LinkedHashMap<>(row.members());
    return members.keySet().removeAll(Set.of("_rid", "_self", "_etag", "_attachments", "_ts"))
        ? JsonObject.of(List.copyOf(members.keySet()), List.copyOf(members.values()))
        : row;
  }

  private static boolean close(Value one, Value other, double tolerance) {
    if (one instanceof Num x && other instanceof Num y) {
      return Math.abs(x.value() - y.value()) <= tolerance * Math.abs(y.value());
    }
    if (one instanceof JsonArray && other instanceof JsonArray) {
      return one.elements().size() == other.elements().size()
          && IntStream.range(0, one.elements().size())
              .allMatch(i -> close(one.at(i), other.at(i), tolerance));
    }
    if (one instanceof JsonObject && other instanceof JsonObject) {
      return one.members().keySet().equals(other.members().keySet())
          && one.members().keySet().stream()
              .allMatch(name -> close(one.get(name), other.get(name), tolerance));
    }
    return one.equals(other);
  }
}
