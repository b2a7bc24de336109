package io.orrery.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;

/** A share of a container's keys: the effective keys, in hexadecimal, from start up to end. */
public record FeedRange(String start, String end) {
  static FeedRange parse(ByteString resource) {
    JsonNode tree = Json.DEFAULT.tree(resource);
    return new FeedRange(tree.path("minInclusive").asText(), tree.path("maxExclusive").asText());
  }
}
