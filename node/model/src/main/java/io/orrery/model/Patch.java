package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Enums;
import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Locale;

/** A partial update, as Cosmos DB's JSON gives it. Whatever is wrong with it is a 400. */
public final class Patch {
  private static final String SUBJECT = "The patch";

  private enum Verb {
    ADD,
    SET,
    REPLACE,
    REMOVE,
    INCR,
    MOVE
  }

  private record Step(Verb verb, JsonPointer path, JsonNode value, JsonPointer from) {}

  private final List<Step> steps;
  private final String condition;

  private Patch(List<Step> steps, String condition) {
    this.steps = steps;
    this.condition = condition;
  }

  /** Takes an object with operations and a condition, or the bare array of operations. */
  public static Patch parse(ByteString json) {
    if (json.size() > Limits.MAX_ITEM_BYTES) {
      throw OrreryException.tooLarge(SUBJECT + " is over the limit of 2 MB.");
    }
    JsonNode body = JsonInput.tree(SUBJECT, json, null);
    JsonNode operations = body.isArray() ? body : body.path("operations");
    if (!operations.isArray()
        || operations.isEmpty()
        || operations.size() > Limits.MAX_PATCH_OPERATIONS) {
      throw badRequest(SUBJECT + " must list 1 to " + Limits.MAX_PATCH_OPERATIONS + " operations.");
    }
    if (body.hasNonNull("condition") && !body.get("condition").isTextual()) {
      throw badRequest(
          SUBJECT + "'s condition must be a string, such as \"from c where c.n > 0\".");
    }
    return new Patch(
        operations.valueStream().map(Patch::step).toList(),
        body.path("condition").asText("").strip());
  }

  /** The FROM and WHERE clauses that the item must satisfy, or nothing. */
  public String condition() {
    return condition;
  }

  /** The result has yet to be checked as an item. */
  public ByteString applyTo(ByteString item) {
    return JsonInput.withItemTree(item, this::edit);
  }

  private ByteString edit(JsonNode root) {
    for (Step step : steps) {
      JsonPointer path = step.path();
      JsonNode value = step.value().deepCopy();
      switch (step.verb()) {
        case ADD -> put(root, path, value, true);
        case SET -> put(root, path, value, false);
        case REPLACE -> {
          existing(root, path);
          put(root, path, value, false);
        }
        case REMOVE -> remove(root, path);
        case INCR -> put(root, path, sum(root.at(path), value, path), false);
        case MOVE -> put(root, path, remove(root, step.from()), true);
      }
    }
    return JsonInput.bytes("The patched item", root);
  }

  private static Step step(JsonNode operation) {
    String name = operation.path("op").asText().toUpperCase(Locale.ROOT);
    Verb verb = Enums.getIfPresent(Verb.class, name).orNull();
    if (verb == null) {
      throw badRequest("A patch's op must be add, set, replace, remove, incr or move.");
    }
    JsonPointer path = pointer(operation, "path");
    JsonNode value = operation.path("value");
    if (verb == Verb.INCR
        ? !value.isNumber()
        : value.isMissingNode() && verb != Verb.REMOVE && verb != Verb.MOVE) {
      throw badRequest(
          "The operation on "
              + path
              + " needs a "
              + (verb == Verb.INCR ? "number as its value." : "value."));
    }
    JsonPointer from = verb == Verb.MOVE ? pointer(operation, "from") : JsonPointer.empty();
    if (verb == Verb.MOVE && path.toString().startsWith(from + "/")) {
      throw badRequest(from + " cannot be moved into itself.");
    }
    return new Step(verb, path, value, from);
  }

  private static JsonPointer pointer(JsonNode operation, String name) {
    String text = operation.path(name).asText("");
    if (!text.startsWith("/") || CharMatcher.is('/').countIn(text) > Limits.MAX_NESTING) {
      throw badRequest("A patch's " + name + " must look like /name or /outer/0/inner.");
    }
    JsonPointer pointer = JsonPointer.compile(text);
    if (DocumentParser.SYSTEM_PROPERTIES.contains(pointer.getMatchingProperty())) {
      throw badRequest("The system property " + text + " cannot be patched.");
    }
    return pointer;
  }

  /** In an array, the value goes before the element at the index or else in its place. */
  private static void put(JsonNode root, JsonPointer path, JsonNode value, boolean inserts) {
    JsonNode parent = root.at(path.head());
    String name = path.last().getMatchingProperty();
    if (parent instanceof ObjectNode object) {
      object.set(name, value);
      return;
    }
    if (!(parent instanceof ArrayNode array)) {
      throw badRequest(
          "The item has no object or array at " + path.head() + " to hold " + path + ".");
    }
    int index = name.equals("-") ? array.size() : path.last().getMatchingIndex();
    if (index < 0 || index > array.size()) {
      throw badRequest(path + " is outside an array of " + array.size() + " elements.");
    }
    if (inserts || index == array.size()) {
      array.insert(index, value);
    } else {
      array.set(index, value);
    }
  }

  private static JsonNode remove(JsonNode root, JsonPointer path) {
    JsonNode value = existing(root, path);
    if (root.at(path.head()) instanceof ArrayNode array) {
      array.remove(path.last().getMatchingIndex());
    } else {
      ((ObjectNode) root.at(path.head())).remove(path.last().getMatchingProperty());
    }
    return value;
  }

  private static JsonNode existing(JsonNode root, JsonPointer path) {
    JsonNode value = root.at(path);
    if (value.isMissingNode()) {
      throw badRequest("The item has nothing at " + path + ".");
    }
    return value;
  }

  private static JsonNode sum(JsonNode current, JsonNode increment, JsonPointer path) {
    if (current.isMissingNode()) {
      return increment;
    }
    if (!current.isNumber()) {
      throw badRequest("The value at " + path + " is not a number.");
    }
    if (current.isIntegralNumber() && increment.isIntegralNumber()) {
      return JsonNodeFactory.instance.numberNode(
          current.bigIntegerValue().add(increment.bigIntegerValue()));
    }
    double sum = current.asDouble() + increment.asDouble();
    if (!Double.isFinite(sum)) {
      throw badRequest("The sum at " + path + " is too large a number.");
    }
    return JsonNodeFactory.instance.numberNode(sum);
  }
}
