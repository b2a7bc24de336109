package io.orrery.bench;

import static com.google.common.base.Verify.verify;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/** The query workloads, and the answers that the documents below a number must give. */
final class Queries {
  enum Kind {
    LOOKUP("SELECT * FROM c WHERE c.f8 = @n"),
    /** No index can answer the filter. */
    SCAN("SELECT c.f9 AS bucket, COUNT(1) AS n FROM c WHERE c.f8 % 2 = @n GROUP BY c.f9");

    final String sql;

    Kind(String sql) {
      this.sql = sql;
    }
  }

  private static final ObjectMapper JSON = new ObjectMapper();

  private final Driver driver;
  private final Documents documents;
  private final long count;
  private final Map<Long, Long> buckets = new HashMap<>();

  Queries(Driver driver, Documents documents, long count) {
    this.driver = driver;
    this.documents = documents;
    this.count = count;
    LongStream.range(0, count)
        .filter(number -> number / Documents.GROUP_SIZE % 2 == 0)
        .forEach(number -> buckets.merge(number % Documents.BUCKETS, 1L, Long::sum));
  }

  /** Fetches the group that a document is in. */
  CompletableFuture<?> lookUp(int lane, long member) {
    long group = member / Documents.GROUP_SIZE;
    long first = group * Documents.GROUP_SIZE;
    return driver
        .query(lane, Kind.LOOKUP, group)
        .thenAccept(
            rows -> {
              long right =
                  rows.stream()
                      .filter(row -> documents.matches(Documents.numberOf(row), row))
                      .mapToLong(Documents::numberOf)
                      .filter(number -> number / Documents.GROUP_SIZE == group)
                      .distinct()
                      .count();
              verify(
                  right == rows.size() && right == Math.min(Documents.GROUP_SIZE, count - first),
                  "Group %s came back changed",
                  group);
            });
  }

  CompletableFuture<?> scan(int lane) {
    return driver
        .query(lane, Kind.SCAN, 0)
        .thenAccept(
            rows -> {
              Map<Long, Long> found = new HashMap<>();
              for (byte[] row : rows) {
                JsonNode group = tree(row);
                found.put(group.path("bucket").asLong(), group.path("n").asLong());
              }
              verify(rows.size() == found.size() && found.equals(buckets), "A scan miscounted");
            });
  }

  /** Cuts the rows out of the body of a REST page. */
  static List<byte[]> rowsOf(byte[] page) {
    try (JsonParser parser = JSON.createParser(page)) {
      List<byte[]> rows = new ArrayList<>();
      for (JsonToken token; (token = parser.nextToken()) != null; ) {
        if (token == JsonToken.START_OBJECT && parser.getParsingContext().getParent().inArray()) {
          int start = (int) parser.currentTokenLocation().getByteOffset();
          int end = (int) parser.skipChildren().currentLocation().getByteOffset();
          rows.add(Arrays.copyOfRange(page, start, end));
        }
      }
      return rows;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JsonNode tree(byte[] row) {
    try {
      return JSON.readTree(row);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
