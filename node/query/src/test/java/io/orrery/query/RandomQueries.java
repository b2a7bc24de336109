package io.orrery.query;

import io.orrery.query.value.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Makes items of mixed shapes, and queries that match some of them. */
final class RandomQueries {
  static final String DEFINITION =
      """
      {"indexingPolicy": {
        "excludedPaths": [{"path": "/hidden/*"}],
        "spatialIndexes": [{"path": "/at/*"}],
        "compositeIndexes": [
          [{"path": "/a", "order": "ascending"}, {"path": "/b", "order": "ascending"}],
          [{"path": "/b", "order": "ascending"}, {"path": "/n", "order": "descending"}],
          [{"path": "/n", "order": "descending"}, {"path": "/a", "order": "descending"}]]}}
      """;

  /** Longer than an index keeps, and than a group's key. */
  private static final String LONG = "x".repeat(130);

  private static final List<String> VALUES =
      List.of(
          "null",
          "true",
          "false",
          "-1",
          "0",
          "1",
          "2",
          "2.5",
          "\"\"",
          "\"a\"",
          "\"ab\"",
          "\"b\\n\"",
          "\"\\uff5e\"",
          "\"\\ud83d\\ude00\"",
          "\"" + LONG + "1\"",
          "\"" + LONG + "2\"",
          "[]",
          "[1]",
          "{}",
          "{\"x\":1}");
  private static final List<String> PATHS =
      List.of("c.a", "c.a", "c.b", "c.b", "c.n", "c.pk", "c.o.x", "c.hidden", "c.tags[0]");
  private static final List<String> SORTS =
      List.of(
          "c.a",
          "c.a DESC",
          "c.b",
          "c.n",
          "c.n DESC",
          "c.o.x DESC",
          "c.tags[0]",
          "c.a, c.b",
          "c.a DESC, c.b DESC",
          "c.b, c.n DESC",
          "c.b DESC, c.n",
          "c.n, c.a",
          "c.n DESC, c.a DESC");

  private final Random random;

  RandomQueries(long seed) {
    random = new Random(seed);
  }

  Value item(int id) {
    StringBuilder json = new StringBuilder("{\"id\":\"" + id + "\"");
    Map<String, String> members = new LinkedHashMap<>();
    members.put("pk", pick(VALUES.subList(0, 12)));
    members.put("a", value());
    members.put("b", value());
    members.put("n", Integer.toString(random.nextInt(4)));
    members.put("hidden", value());
    members.put("o", random.nextInt(5) == 0 ? value() : "{\"x\":" + value() + "}");
    members.put(
        "tags",
        "["
            + String.join(",", Stream.generate(this::value).limit(random.nextInt(4)).toList())
            + "]");
    members.put("at", point());
    members.forEach(
        (name, value) -> json.append(random.nextInt(6) == 0 ? "" : ",\"" + name + "\":" + value));
    return Rows.json(json + "}");
  }

  /** If it is sorted, each row has the sort keys under "keys". */
  String query() {
    String from =
        pick(
            List.of(
                " FROM c",
                " FROM c",
                " FROM c",
                " FROM c JOIN t IN c.tags",
                " FROM (SELECT * FROM c WHERE " + condition(0) + ") c",
                " FROM c JOIN (SELECT VALUE t FROM t IN c.tags WHERE t >= " + value() + ") t"));
    String source = from + (random.nextInt(5) == 0 ? "" : " WHERE " + condition(random.nextInt(3)));
    String path = pick(PATHS);
    String sort = pick(SORTS);
    String keys = "[[" + sort.replace(" DESC", "").replace(", ", "], [") + "]] AS keys";
    return switch (random.nextInt(13)) {
      case 0, 1 -> "SELECT c.id, " + path + " AS v" + source;
      case 2, 3, 4 -> "SELECT c.id, " + keys + source + " ORDER BY " + sort;
      case 5 -> "SELECT DISTINCT VALUE " + path + source;
      case 6 -> "SELECT VALUE COUNT(1)" + source;
      case 7 ->
          "SELECT MIN(%1$s) AS least, MAX(%1$s) AS most".formatted(path)
              + (random.nextBoolean() ? source : " FROM c WHERE " + test(path));
      case 8 ->
          "SELECT "
              + path
              + " AS k, COUNT(1) AS rows, SUM(c.n) AS total, AVG(c.n) AS mean"
              + source
              + " GROUP BY "
              + path;
      case 9 ->
          "SELECT %1$s AS k, COUNT(%1$s) AS rows FROM c WHERE %2$s GROUP BY %1$s"
              .formatted(path, test(path));
      case 10 ->
          "SELECT DISTINCT c.n" + source + " ORDER BY " + pick(List.of("c.n", "c.n DESC", "c.a"));
      case 11 ->
          "SELECT VALUE g FROM (SELECT "
              + path
              + " AS k, COUNT(1) AS rows"
              + source
              + " GROUP BY "
              + path
              + ") g WHERE g.rows > 1";
      default -> "SELECT VALUE " + path + source;
    };
  }

  private String condition(int depth) {
    if (depth > 0) {
      return random.nextInt(8) == 0
          ? "NOT (" + condition(depth - 1) + ")"
          : "("
              + condition(depth - 1)
              + (random.nextBoolean() ? " AND " : " OR ")
              + condition(depth - 1)
              + ")";
    }
    return switch (random.nextInt(12)) {
      case 0 -> "ARRAY_CONTAINS(c.tags, " + value() + pick(List.of(")", ", true)"));
      case 1 -> "EXISTS(SELECT 1 FROM t IN c.tags WHERE " + test("t") + " AND " + test("t") + ")";
      case 2 -> "ST_DISTANCE(c.at, " + point() + ") < " + random.nextInt(9_000_000);
      case 3 -> "(c.a = " + value() + " AND " + test("c.b") + ")";
      case 4 -> "(c.b = " + value() + " AND c.n <= " + random.nextInt(4) + ")";
      default -> test(pick(PATHS));
    };
  }

  private String test(String path) {
    return switch (random.nextInt(10)) {
      case 0 -> path + " IN (" + value() + ", " + value() + ", " + value() + ")";
      case 1 ->
          "("
              + path
              + " BETWEEN "
              + pick(List.of("0 AND 2", "2 AND 0", "'a' AND 'y'", "0 AND 'b'"))
              + ")";
      case 2 -> "STARTSWITH(" + path + ", '" + pick(List.of("", "a", "x", LONG + "2")) + "')";
      case 3 -> path + " LIKE '" + pick(List.of("a%", "a_", "ab", "%1")) + "'";
      case 4 ->
          pick(
                  List.of(
                      "IS_DEFINED",
                      "NOT IS_DEFINED",
                      "IS_STRING",
                      "IS_NULL",
                      "IS_ARRAY",
                      "",
                      "NOT "))
              + "("
              + path
              + ")";
      case 5 -> value() + pick(List.of(" < ", " >= ")) + path;
      default -> path + pick(List.of(" = ", " = ", " != ", " < ", " <= ", " > ", " >= ")) + value();
    };
  }

  private String point() {
    return "{\"type\":\"Point\",\"coordinates\":[%d,%d]}"
        .formatted(random.nextInt(361) - 180, random.nextInt(181) - 90);
  }

  private String value() {
    return pick(VALUES);
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
