package io.orrery.query;

import com.google.common.net.PercentEscaper;
import com.google.protobuf.ByteString;
import io.orrery.model.JsonText;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a page cost. An index is named by its paths, such as {@code /a/?} or {@code /a ASC, /b
 * DESC}.
 *
 * @param potentialIndexes those that the filter could have used, had they existed
 */
public record QueryMetrics(
    long retrievedDocuments,
    long retrievedBytes,
    long indexEntries,
    long outputDocuments,
    long outputBytes,
    long nanos,
    List<String> usedIndexes,
    List<String> potentialIndexes) {

  public static final QueryMetrics NONE = new QueryMetrics(0, 0, 0, 0, 0, 0, List.of(), List.of());

  /** The SDKs expect these, but Orrery does not time the stages of a query apart. */
  private static final List<String> UNTIMED =
      List.of(
          "queryCompile",
          "queryLogicalPlanBuild",
          "queryPhysicalPlanBuild",
          "queryOptimization",
          "indexLookup",
          "documentLoad",
          "systemFunctionExecute",
          "userFunctionExecute",
          "writeOutput");

  public QueryMetrics plus(QueryMetrics other) {
    return new QueryMetrics(
        retrievedDocuments + other.retrievedDocuments,
        retrievedBytes + other.retrievedBytes,
        indexEntries + other.indexEntries,
        outputDocuments + other.outputDocuments,
        outputBytes + other.outputBytes,
        nanos + other.nanos,
        union(usedIndexes, other.usedIndexes),
        union(potentialIndexes, other.potentialIndexes));
  }

  public QueryMetrics withOutput(List<ByteString> rows) {
    long bytes = rows.stream().mapToLong(ByteString::size).sum();
    return new QueryMetrics(
        retrievedDocuments,
        retrievedBytes,
        indexEntries,
        rows.size(),
        bytes,
        nanos,
        usedIndexes,
        potentialIndexes);
  }

  /** The value of x-ms-documentdb-query-metrics. */
  public String toHeader() {
    double useful =
        retrievedDocuments == 0
            ? 1
            : Math.min(1, (double) outputDocuments / (double) retrievedDocuments);
    return String.format(
            Locale.ROOT,
            "totalExecutionTimeInMs=%1$.2f;VMExecutionTimeInMs=%1$.2f;retrievedDocumentCount=%2$d;"
                + "retrievedDocumentSize=%3$d;outputDocumentCount=%4$d;outputDocumentSize=%5$d;"
                + "indexUtilizationRatio=%6$.2f",
            (double) nanos / 1e6,
            retrievedDocuments,
            retrievedBytes,
            outputDocuments,
            outputBytes,
            useful)
        + UNTIMED.stream()
            .map(stage -> ";" + stage + "TimeInMs=0.00")
            .collect(Collectors.joining());
  }

  /** The value of x-ms-cosmos-index-utilization, in either of its two versions. */
  public String indexUtilization(boolean v2) {
    if (v2) {
      JsonText json =
          new JsonText()
              .json("UtilizedIndexes", bothKinds(usedIndexes))
              .json("PotentialIndexes", bothKinds(potentialIndexes));
      return new PercentEscaper("-_.~", false).escape(json.toString());
    }
    JsonText json =
        new JsonText()
            .json("UtilizedSingleIndexes", describe(usedIndexes, false))
            .json("PotentialSingleIndexes", describe(potentialIndexes, false))
            .json("UtilizedCompositeIndexes", describe(usedIndexes, true))
            .json("PotentialCompositeIndexes", describe(potentialIndexes, true));
    return Base64.getEncoder().encodeToString(json.toBytes().toByteArray());
  }

  private static String bothKinds(List<String> indexes) {
    return new JsonText()
        .json("SingleIndexes", describe(indexes, false))
        .json("CompositeIndexes", describe(indexes, true))
        .toString();
  }

  private static String describe(List<String> indexes, boolean composite) {
    StringJoiner array = new StringJoiner(",", "[", "]");
    for (String index : indexes) {
      if (index.endsWith("SC") == composite) {
        JsonText entry =
            composite
                ? new JsonText()
                    .json(
                        "IndexSpecs",
                        Stream.of(index.split("(?<=SC), "))
                            .map(JsonText::quote)
                            .collect(Collectors.joining(",", "[", "]")))
                : new JsonText().text("IndexSpec", index);
        array.add(entry.text("IndexImpactScore", "High").toString());
      }
    }
    return array.toString();
  }

  private static List<String> union(List<String> one, List<String> other) {
    return one.isEmpty() ? other : Stream.concat(one.stream(), other.stream()).distinct().toList();
  }
}
