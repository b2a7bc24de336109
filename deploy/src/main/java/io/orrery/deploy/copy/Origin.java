package io.orrery.deploy.copy;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.orrery.client.Item;
import org.jspecify.annotations.Nullable;

/**
 * The property {@code _copy} of each item in the target.
 *
 * @param of the id and the partition key of the item in the source
 * @param pass the pass over the source in or after which it was written
 * @param displacedFrom the id and key that it would have, if another item has them
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record Origin(String of, int pass, @Nullable String displacedFrom) {
  static final String PROPERTY = "_copy";

  /** For an item that something else put in the target. */
  private static final Origin FOREIGN = new Origin("", Integer.MAX_VALUE, null);

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Marked(@JsonProperty(PROPERTY) @Nullable Origin origin) {}

  static Origin read(Item copy) {
    Origin origin = copy.as(Marked.class).origin();
    return origin == null ? FOREIGN : origin;
  }
}
