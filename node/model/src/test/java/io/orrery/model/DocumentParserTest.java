package io.orrery.model;

import static io.orrery.model.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import io.orrery.proto.SharedData;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DocumentParserTest {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final List<String> AWKWARD =
      List.of("_ts", "_rid", "_etag", "_own", "a b", "\\", "\"", "\\\",}", "{[", "é\n🌋");

  private final DocumentParser parser = new DocumentParser(List.of("/k"));

  @Test
  void aCleanItemIsNotCopied() {
    ByteString json = ByteString.copyFromUtf8("{\"id\":\"a b\",\"k\":1,\"n\":{\"_ts\":1}}");
    assertThat(parser.parse(json).body()).isSameAs(json);
  }

  @Test
  void numbersAndEscapesStayAsWritten() {
    Document item =
        parse("\uFEFF {\"_ts\": 1,\r\n\"\\u0069d\": \"\\u00e9\", \"n\": [1.10, 1E400, -0] }\n");
    assertThat(item.id()).isEqualTo("é");
    assertThat(item.body().toStringUtf8())
        .isEqualTo("{\"\\u0069d\":\"\\u00e9\",\"n\":[1.10,1E400,-0]}");
  }

  @Test
  void agreesWithATreeParserOnRandomItems() {
    Random random = new Random(1);
    for (int i = 0; i < 3_000; i++) {
      ObjectNode item = randomObject(random, 0).put("id", "x");
      item.setAll(randomObject(random, 0));
      String json = random.nextBoolean() ? item.toPrettyString() : item.toString();
      item.remove(DocumentParser.SYSTEM_PROPERTIES);
      assertThat(parse(json).body().toStringUtf8()).as(json).isEqualTo(item.toString());
    }
  }

  @Test
  void acceptsEveryVolcano() throws IOException {
    JsonNode volcanoes =
        MAPPER.readTree(SharedData.path("conformance/datasets/volcanoes.json").toFile());
    assertThat(volcanoes).hasSize(1_576);
    for (JsonNode volcano : volcanoes) {
      assertThat(parse(volcano.toPrettyString()).id()).isEqualTo(volcano.get("id").asText());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /k             | "k":"é\\""                   | ["é\\""]
          /k             | "k":5.0                      | [5]
          /k             | "k":-0.0                     | [-0.0]
          /k             | "k":false                    | [false]
          /k             | "k":null                     | [null]
          /k             | "k":{}                       | [{}]
          /k             | "x":{"k":1}                  | [{}]
          /id            | "x":1                        | ["a"]
          /a/b           | "a":{"c":{"b":1},"b":2}      | [2]
          /a/b           | "a":[{"b":1}],"b":2          | [{}]
          /"a/b"/'c d'   | "a/b":{"c d":true}           | [true]
          /a/y,/id,/a/x  | "a":{"x":1,"y":"2","id":"z"} | ["2","a",1]
          """)
  void findsTheKey(String paths, String members, String key) {
    Document item =
        new DocumentParser(List.of(paths.split(",")))
            .parse(ByteString.copyFromUtf8("{" + members + ",\"id\":\"a\"}"));
    assertThat(item.id()).isEqualTo("a");
    assertThat(PartitionKeys.toJson(item.key())).isEqualTo(key);
    assertThat(item.key()).isEqualTo(PartitionKeys.fromJson(key));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                           | must be a JSON object
          [{"id":"a"}]                 | must be a JSON object
          {"id":"a"}{}                 | followed by more JSON
          {"id":"a"} x                 | not valid JSON
          {"id":"a"                    | not valid JSON at line 1, column 10
          {"id":"a",}                  | not valid JSON
          {"id":"a","n":NaN}           | not valid JSON
          {"id":"a","n":["\\x"]}       | not valid JSON
          {"k":1}                      | has no id
          {"id":1}                     | id must be a string
          {"id":""}                    | id must be a string
          {"id":"a/b"}                 | must not contain
          {"id":"\\ud800"}             | unpaired surrogate
          {"id":"a","k":"\\ud800"}     | unpaired surrogate
          {"id":"a","\\u0069d":"b"}    | more than one property named 'id'
          {"id":"a","k":1,"k":2}       | more than one property named 'k'
          {"id":"a","k":[1]}           | partition key must be a string
          {"id":"a","k":{"x":1}}       | partition key must be a string
          {"id":"a","k":1e999}         | too large a number
          """)
  void refusesWithAReason(String json, String reason) {
    assertRefused(400, reason, () -> parse(json));
  }

  @Test
  void refusesOtherEncodings() {
    String json = "{\"id\":\"é\"}";
    assertRefused(400, "UTF-8", () -> parser.parse(ByteString.copyFrom(json, ISO_8859_1)));
    assertRefused(400, "UTF-8", () -> parser.parse(ByteString.copyFrom(json, UTF_16)));
  }

  @Test
  void holdsEachLimitExactly() {
    assertThat(parse(with("x", quoted(Limits.MAX_ITEM_BYTES - 17))).body().size())
        .isEqualTo(Limits.MAX_ITEM_BYTES);
    assertRefused(413, "2 MB", () -> parse(with("x", quoted(Limits.MAX_ITEM_BYTES - 16))));
    assertThat(parse(with("x", "[".repeat(127) + "]".repeat(127))).id()).isEqualTo("a");
    assertRefused(400, "(128)", () -> parse(with("x", "[".repeat(128) + "]".repeat(128))));
    assertThat(parse(with("k", quoted(2048))).key().getValues(0).getText()).hasSize(2048);
    assertRefused(400, "limit is 2048", () -> parse(with("k", quoted(2049))));
    assertThat(parse("{\"id\":" + quoted(1023) + "}").id()).hasSize(1023);
    assertRefused(400, "limit is 1023", () -> parse("{\"id\":\"" + "é".repeat(512) + "\"}"));
  }

  private Document parse(String json) {
    return parser.parse(ByteString.copyFromUtf8(json));
  }

  private static String with(String name, String value) {
    return "{\"id\":\"a\",\"" + name + "\":" + value + "}";
  }

  private static String quoted(int length) {
    return '"' + "x".repeat(length) + '"';
  }

  private static ObjectNode randomObject(Random random, int depth) {
    ObjectNode object = MAPPER.createObjectNode();
    for (int members = random.nextInt(4); members > 0; members--) {
      String name = AWKWARD.get(random.nextInt(AWKWARD.size()));
      switch (random.nextInt(depth < 3 ? 4 : 2)) {
        case 0 -> object.put(name, AWKWARD.get(random.nextInt(AWKWARD.size())));
        case 1 -> object.put(name, random.nextDouble());
        case 2 -> object.set(name, randomObject(random, depth + 1));
        default -> object.putArray(name).add(randomObject(random, depth + 1)).addNull();
      }
    }
    return object;
  }
}
