package io.orrery.client;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.errorprone.annotations.CheckReturnValue;
import com.google.protobuf.ByteString;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Up to ten changes to one item, made together or not at all. A path is a JSON pointer, such as
 * {@code /tags/0}, and Jackson maps the values. Each method returns a new patch.
 */
@CheckReturnValue
public final class Patch {
  private static final Patch EMPTY = new Patch(List.of(), "");

  /** {@code operand} names the property that holds the value, and is empty if there is none. */
  private record Edit(String op, String path, String operand, @Nullable Object value) {}

  private final List<Edit> edits;
  private final String condition;

  private Patch(List<Edit> edits, String condition) {
    this.edits = edits;
    this.condition = condition;
  }

  /** A patch that has yet to be given a change. */
  public static Patch create() {
    return EMPTY;
  }

  /** Sets a property, or inserts into an array; {@code /tags/-} is an array's end. */
  public Patch add(String path, @Nullable Object value) {
    return with(new Edit("add", path, "value", value));
  }

  /** Sets a property, or overwrites an element of an array. */
  public Patch set(String path, @Nullable Object value) {
    return with(new Edit("set", path, "value", value));
  }

  /** Fails with 400 if nothing is at the path. */
  public Patch replace(String path, @Nullable Object value) {
    return with(new Edit("replace", path, "value", value));
  }

  /** Fails with 400 if nothing is at the path. */
  public Patch remove(String path) {
    return with(new Edit("remove", path, "", null));
  }

  public Patch increment(String path, Number amount) {
    return with(new Edit("incr", path, "value", amount));
  }

  public Patch move(String from, String to) {
    return with(new Edit("move", to, "from", from));
  }

  /** Fails with 412 unless the item passes a filter such as {@code from c where c.stock > 0}. */
  public Patch onlyIf(String filter) {
    if (filter.isBlank()) {
      throw new IllegalArgumentException("An empty filter would make the patch unconditional");
    }
    return new Patch(edits, filter);
  }

  ByteString encode(Json json) {
    ObjectNode body = Json.MAPPER.createObjectNode();
    ArrayNode operations = body.putArray("operations");
    for (Edit edit : edits) {
      ObjectNode operation = operations.addObject().put("op", edit.op()).put("path", edit.path());
      if (!edit.operand().isEmpty()) {
        operation.set(edit.operand(), json.value(edit.value()));
      }
    }
    if (!condition.isEmpty()) {
      body.put("condition", condition);
    }
    return Json.DEFAULT.encode(body);
  }

  private Patch with(Edit edit) {
    return new Patch(ImmutableList.<Edit>builder().addAll(edits).add(edit).build(), condition);
  }
}
