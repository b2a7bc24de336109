package io.orrery.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CaseFormat;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.ScriptKind;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A stored procedure, a trigger or a user-defined function.
 *
 * @param body a function in JavaScript
 * @param trigger null unless the script is a trigger
 */
public record Script(ScriptKind kind, String id, String body, @Nullable Trigger trigger) {
  /** When a trigger runs, and for which writes a request may name it. */
  public record Trigger(Timing timing, Event event) {}

  /** Before the write, or after it in the same transaction. */
  public enum Timing {
    PRE,
    POST
  }

  /** A kind of write. */
  public enum Event {
    ALL,
    CREATE,
    REPLACE,
    UPSERT,
    UPDATE,
    DELETE
  }

  public static Script procedure(String id, String body) {
    return new Script(ScriptKind.PROCEDURE, id, body, null);
  }

  /** A query calls it as {@code udf.id(...)}. */
  public static Script function(String id, String body) {
    return new Script(ScriptKind.FUNCTION, id, body, null);
  }

  public static Script preTrigger(String id, Event event, String body) {
    return new Script(ScriptKind.TRIGGER, id, body, new Trigger(Timing.PRE, event));
  }

  public static Script postTrigger(String id, Event event, String body) {
    return new Script(ScriptKind.TRIGGER, id, body, new Trigger(Timing.POST, event));
  }

  static Script parse(ScriptKind kind, ByteString resource) {
    JsonNode tree = Json.DEFAULT.tree(resource);
    Trigger trigger =
        kind == ScriptKind.TRIGGER
            ? new Trigger(
                Timing.valueOf(constant(tree.path("triggerType"))),
                Event.valueOf(constant(tree.path("triggerOperation"))))
            : null;
    return new Script(kind, tree.path("id").asText(), tree.path("body").asText(), trigger);
  }

  ByteString encode() {
    ObjectNode resource = Json.MAPPER.createObjectNode().put("id", id).put("body", body);
    if (trigger != null) {
      resource.put("triggerType", spelling(trigger.timing()));
      resource.put("triggerOperation", spelling(trigger.event()));
    }
    return Json.DEFAULT.encode(resource);
  }

  private static String constant(JsonNode spelling) {
    return spelling.asText().toUpperCase(Locale.ROOT);
  }

  private static String spelling(Enum<?> constant) {
    return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, constant.name());
  }
}
