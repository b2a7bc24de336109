package io.orrery.chaos.store;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The item that every workload stores.
 *
 * @param value names the write that made this version
 * @param list every value appended so far, if the item is a list
 * @param balance what the item holds, if it is an account
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Document(
    String id,
    String partition,
    long value,
    @Nullable List<Long> list,
    @Nullable Long balance,
    @JsonProperty("_etag") @Nullable String etag) {
  /** The id of the tester's own item in each partition, which no history mentions. */
  public static final String PROBE = "probe";

  public static Document of(String id, String partition, long value) {
    return new Document(id, partition, value, null, null, null);
  }

  /** The unique key under multi-region writes: the id, up to any tilde. */
  @JsonProperty(access = JsonProperty.Access.READ_ONLY)
  public String slot() {
    return slotOf(id);
  }

  public static String slotOf(String id) {
    return id.contains("~") ? id.substring(0, id.indexOf('~')) : id;
  }

  /** What a read of the item is recorded as. */
  public Object content() {
    if (balance != null) {
      return balance;
    }
    return list == null ? value : list;
  }
}
