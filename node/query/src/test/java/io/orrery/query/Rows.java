package io.orrery.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.orrery.proto.SharedData;
import io.orrery.query.value.JsonReader;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import io.orrery.query.value.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Reads and compares the results of queries. */
final class Rows {
  private Rows() {}

  static List<Value> of(Page page) {
    return page.rows().stream().map(row -> json(row.toStringUtf8())).toList();
  }

  /** Follows continuations to the end. */
  static List<Value> all(Function<String, Page> pages) {
    List<Value> rows = new ArrayList<>();
    String continuation = "";
    int count = 0;
    do {
      assertThat(++count).as("pages").isLessThan(100_000);
      Page page = pages.apply(continuation);
      rows.addAll(of(page));
      continuation = page.continuation();
    } while (!continuation.isEmpty());
    return rows;
  }

  static List<Value> sorted(List<Value> rows) {
    return rows.stream().sorted(Values::compare).toList();
  }

  static Value json(String text) {
    Value value = JsonReader.parse(text);
    assertThat(value.isDefined()).as("is JSON: %s", text).isTrue();
    return value;
  }

  static String text(Value string) {
    return ((Text) string).value();
  }

  /** One test for each line of a conformance file that passes the filter. */
  static Stream<DynamicTest> cases(String file, Predicate<Value> filter, Consumer<Value> check)
      throws IOException {
    return Files.readAllLines(SharedData.path("conformance/" + file)).stream()
        .map(Rows::json)
        .filter(filter)
        .map(test -> dynamicTest(text(test.get("name")), () -> check.accept(test)));
  }
}
