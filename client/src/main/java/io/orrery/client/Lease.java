package io.orrery.client;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * One feed range's lease, as it was read.
 *
 * @param owner the instance that processes the range, or empty
 * @param claimant an instance that has asked the owner to hand it over, or empty
 * @param beat rises whenever the lease is taken or renewed
 * @param continuation everything before it has been handled; empty at the start
 */
record Lease(
    String id,
    FeedRange range,
    String owner,
    String claimant,
    long beat,
    String continuation,
    String etag) {
  static Lease parse(Item item) {
    JsonNode tree = Json.DEFAULT.tree(item.content());
    return new Lease(
        tree.path("id").asText(),
        new FeedRange(tree.path("start").asText(), tree.path("end").asText()),
        tree.path("owner").asText(),
        tree.path("claimant").asText(),
        tree.path("beat").asLong(),
        tree.path("continuation").asText(),
        tree.path("_etag").asText());
  }

  /** Who will own it once any hand-over is done. */
  String heir() {
    return claimant.isEmpty() ? owner : claimant;
  }
}
