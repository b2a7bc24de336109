package io.orrery.server.sdk;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.models.CosmosChangeFeedRequestOptions;
import com.azure.cosmos.models.FeedRange;
import com.azure.cosmos.models.FeedResponse;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

/** Follows a change feed through the Java SDK, starting again from its token for every read. */
final class FeedReader {
  private final CosmosContainer container;
  private CosmosChangeFeedRequestOptions next;

  FeedReader(CosmosContainer container, CosmosChangeFeedRequestOptions start) {
    this.container = container;
    this.next = start;
  }

  static FeedReader fromBeginning(CosmosContainer container, FeedRange scope) {
    return new FeedReader(
        container, CosmosChangeFeedRequestOptions.createForProcessingFromBeginning(scope));
  }

  static FeedReader latestFromNow(CosmosContainer container, FeedRange scope) {
    return started(container, CosmosChangeFeedRequestOptions.createForProcessingFromNow(scope));
  }

  static FeedReader allVersionsFromNow(CosmosContainer container, FeedRange scope) {
    return started(
        container,
        CosmosChangeFeedRequestOptions.createForProcessingFromNow(scope).allVersionsAndDeletes());
  }

  /** "Now" is the time of the first read. */
  private static FeedReader started(
      CosmosContainer container, CosmosChangeFeedRequestOptions start) {
    FeedReader reader = new FeedReader(container, start);
    assertThat(reader.read()).isEmpty();
    return reader;
  }

  /** Goes on from here through another client. */
  FeedReader in(CosmosContainer other) {
    return new FeedReader(other, next);
  }

  /** The pages that have changes, up to the end of the feed. */
  List<List<JsonNode>> pages(int size) {
    List<List<JsonNode>> pages = new ArrayList<>();
    String token = null;
    next.setMaxItemCount(size);
    for (FeedResponse<JsonNode> page :
        container.queryChangeFeed(next, JsonNode.class).iterableByPage()) {
      if (!page.getResults().isEmpty()) {
        pages.add(page.getResults());
      }
      token = page.getContinuationToken();
    }
    next = CosmosChangeFeedRequestOptions.createForProcessingFromContinuation(token);
    return pages;
  }

  /** Describes each change since the last read. */
  List<String> read() {
    return pages(5).stream().flatMap(List::stream).map(FeedReader::describe).toList();
  }

  /** "a=1" for a latest version; "create a=1" or "delete a" for one of all versions. */
  static String describe(JsonNode change) {
    if (!change.has("metadata")) {
      return change.get("id").asText() + "=" + change.path("n").asInt();
    }
    String operation = change.at("/metadata/operationType").asText();
    return operation.equals("delete")
        ? "delete " + change.at("/metadata/id").asText()
        : operation + " " + describe(change.get("current"));
  }
}
