package io.orrery.server.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A row of access/routes.txt, which can be sent over HTTP or as a direct-mode frame. */
record Route(String allowed, String method, String path, Map<String, String> headers, String body) {
  static final Map<String, Integer> RESOURCES =
      Map.of(
          "dbs",
          1,
          "colls",
          2,
          "docs",
          3,
          "users",
          5,
          "permissions",
          6,
          "sprocs",
          7,
          "conflicts",
          8,
          "triggers",
          9,
          "udfs",
          10);

  static final Map<String, Integer> OPERATIONS =
      Map.ofEntries(
          Map.entry("POST feed", 0x01),
          Map.entry("PATCH", 0x02),
          Map.entry("GET", 0x03),
          Map.entry("GET feed", 0x04),
          Map.entry("DELETE", 0x05),
          Map.entry("PUT", 0x06),
          Map.entry("POST", 0x08),
          Map.entry("content-type", 0x09),
          Map.entry("x-ms-documentdb-isquery", 0x0F),
          Map.entry("x-ms-documentdb-is-upsert", 0x13),
          Map.entry("x-ms-cosmos-is-batch-request", 0x25));

  /** The token that holds a header, or the id after a segment. */
  private static final Map<String, Integer> TOKENS =
      Map.ofEntries(
          Map.entry("authorization", 0x01),
          Map.entry("x-ms-date", 0x03),
          Map.entry("if-match", 0x08),
          Map.entry("x-ms-documentdb-pre-trigger-include", 0x09),
          Map.entry("x-ms-documentdb-partitionkey", 0x2B),
          Map.entry("a-im", 0x3F),
          Map.entry("x-ms-cosmos-batch-atomic", 0x73),
          Map.entry("dbs", 0x15),
          Map.entry("colls", 0x16),
          Map.entry("docs", 0x17),
          Map.entry("users", 0x19),
          Map.entry("permissions", 0x1A),
          Map.entry("sprocs", 0x1B),
          Map.entry("udfs", 0x1C),
          Map.entry("triggers", 0x1D),
          Map.entry("conflicts", 0x20));

  static Route of(List<String> row) {
    Map<String, String> headers = new HashMap<>(Map.of("x-ms-documentdb-partitionkey", "[\"a\"]"));
    if (row.size() > 2 && !row.get(2).isEmpty()) {
      for (String header : row.get(2).split(", ")) {
        String[] parts = header.split(": ?", -1);
        headers.put(parts[0], parts[1]);
      }
    }
    String[] line = row.get(1).split(" /", -1);
    return new Route(row.get(0), line[0], line[1], headers, row.size() > 3 ? row.get(3) : "");
  }

  int send(RestClient rest) throws Exception {
    String[] flat =
        headers.entrySet().stream()
            .flatMap(header -> Stream.of(header.getKey(), header.getValue()))
            .toArray(String[]::new);
    return rest.call(method, path, body, flat).status();
  }

  boolean isInDirectMode() {
    return path.startsWith("dbs")
        && RESOURCES.containsKey(kind())
        && !headers.containsKey("x-ms-cosmos-is-query-plan-request");
  }

  /** One of {@link #OPERATIONS}, of which some go by the header that asks for them. */
  String operation() {
    return headers.keySet().stream()
        .filter(OPERATIONS::containsKey)
        .sorted()
        .findFirst()
        .orElse(method + (path.split("/").length % 2 == 1 ? " feed" : ""));
  }

  int send(RntbdClient direct, RestClient signer) throws IOException {
    Map<String, String> named = new HashMap<>(headers);
    named.putAll(signer.proof(method, path));
    String[] segments = path.split("/");
    for (int i = 1; i < segments.length; i += 2) {
      named.put(segments[i - 1], segments[i]);
    }
    Map<Integer, Object> tokens = new HashMap<>(Map.of(0x4D, 1));
    named.keySet().retainAll(TOKENS.keySet());
    named.forEach((name, value) -> tokens.put(TOKENS.get(name), value.equals("true") ? 1 : value));
    direct.send(
        RntbdClient.frame(
            RESOURCES.get(kind()), OPERATIONS.get(operation()), tokens, body.getBytes(UTF_8)));
    return direct.receive().status();
  }

  private String kind() {
    String[] segments = path.split("/");
    return segments[(segments.length - 1) / 2 * 2];
  }
}
