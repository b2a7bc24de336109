package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.ScriptKind;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Script;
import java.util.List;
import java.util.Optional;

/** Stored procedures, triggers and user-defined functions as Cosmos DB's JSON. */
public final class Scripts {
  private Scripts() {}

  /** Checks a definition, and fills in the kind, id, source and what a trigger needs. */
  public static Script parse(ScriptKind kind, ByteString json) {
    String subject = "The " + noun(kind);
    ObjectNode definition = Definitions.read(subject, json);
    Script.Builder script =
        Script.newBuilder().setKind(kind).setId(Definitions.id(subject, definition));
    if (!definition.path("body").isTextual()) {
      throw badRequest(subject + " needs a body, which is a JavaScript function in a string.");
    }
    script.setSource(definition.get("body").asText());
    JsonInput.checkLength(subject + "'s body", script.getSource(), Limits.MAX_DEFINITION_BYTES);
    if (kind == ScriptKind.TRIGGER) {
      script
          .setTriggerType(ContainerPolicies.settleChoice(definition, "triggerType", "Pre", "Post"))
          .setTriggerOperation(
              ContainerPolicies.settleChoice(
                  definition,
                  "triggerOperation",
                  "All",
                  "Create",
                  "Update",
                  "Replace",
                  "Delete",
                  "Upsert"));
    }
    return script.build();
  }

  public static List<Script> all(Container container, ScriptKind kind) {
    return container.getScriptsList().stream().filter(script -> script.getKind() == kind).toList();
  }

  public static Optional<Script> find(
      Container container, ScriptKind kind, String id, boolean byRid) {
    return container.getScriptsList().stream()
        .filter(
            script ->
                script.getKind() == kind
                    && id.equals(byRid ? rid(container, script) : script.getId()))
        .findFirst();
  }

  public static Script require(Container container, ScriptKind kind, String id, boolean byRid) {
    return find(container, kind, id, byRid)
        .orElseThrow(
            () -> OrreryException.notFound("There is no " + noun(kind) + " '" + id + "'."));
  }

  public static ByteString render(Container container, Script script) {
    JsonText json = new JsonText().text("id", script.getId()).text("body", script.getSource());
    if (script.getKind() == ScriptKind.TRIGGER) {
      json.text("triggerType", script.getTriggerType())
          .text("triggerOperation", script.getTriggerOperation());
    }
    String feed =
        switch (script.getKind()) {
          case TRIGGER -> "triggers/";
          case FUNCTION -> "udfs/";
          default -> "sprocs/";
        };
    String rid = rid(container, script);
    return json.text("_rid", rid)
        .text(
            "_self",
            ResourceIds.containerLink(container.getDatabase(), container.getNumber())
                + feed
                + rid
                + "/")
        .text("_etag", etag(script))
        .number("_ts", script.getTimestamp())
        .toBytes();
  }

  public static String etag(Script script) {
    return Etags.ofResource(script.getNumber(), script.getVersion());
  }

  public static String noun(ScriptKind kind) {
    return switch (kind) {
      case PROCEDURE -> "stored procedure";
      case TRIGGER -> "trigger";
      case FUNCTION -> "user-defined function";
      case UNRECOGNIZED -> throw badRequest("The kind of script is not known.");
    };
  }

  private static String rid(Container container, Script script) {
    int kind =
        switch (script.getKind()) {
          case TRIGGER -> ResourceIds.TRIGGER;
          case FUNCTION -> ResourceIds.FUNCTION;
          default -> ResourceIds.PROCEDURE;
        };
    return ResourceIds.child(
        container.getDatabase(), container.getNumber(), kind, script.getNumber());
  }
}
