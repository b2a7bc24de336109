package io.orrery.engine;

import static io.orrery.model.OrreryException.badRequest;

import com.google.common.base.CaseFormat;
import com.google.protobuf.ByteString;
import io.orrery.model.Charges;
import io.orrery.model.OrreryException;
import io.orrery.model.ResourceIds;
import io.orrery.model.Scripts;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.RunProcedure;
import io.orrery.proto.api.ScriptKind;
import io.orrery.proto.api.WriteItem;
import io.orrery.proto.catalog.Script;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.peer.ItemWrite;
import io.orrery.proto.peer.ScriptCall;
import io.orrery.replication.partition.Evaluator;
import io.orrery.script.Run;
import io.orrery.script.Sandbox;
import io.orrery.script.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One run of a stored procedure, or of a write with its triggers, as one transaction. */
final class ScriptEvaluation {
  /** With 408: a script was stopped, so unlike after any other 408, nothing was applied. */
  private static final int STOPPED = 9002;

  private final ScriptCall call;
  private final Route route;
  private final Sandbox sandbox;
  private final Transaction transaction;
  private final PartitionReads reads;

  ScriptEvaluation(ScriptCall call, Hosted hosted, Evaluator.View view, Sandbox sandbox) {
    this.call = call;
    route = hosted.route();
    this.sandbox = sandbox;
    transaction = new Transaction(hosted, view);
    reads = new PartitionReads(hosted, view.applied(), sandbox, transaction.nowSeconds());
  }

  static OrreryException definite(OrreryException failure) {
    return failure.status() == 408
        ? new OrreryException(408, STOPPED, failure.getMessage())
        : failure;
  }

  Commit.Builder run() {
    return run(run -> call.hasProcedure() ? procedure(run) : write(run));
  }

  Commit.Builder run(Function<Run, Outcome.Builder> work) {
    transaction.charge(call.getEpk(), Charges.SCRIPT);
    return reads.snapshot(
        (partition, expired) -> {
          transaction.readFrom(partition);
          String link =
              ResourceIds.containerLink(
                  route.database().getNumber(), route.container().getNumber());
          ScriptStore store = new ScriptStore(call, transaction, reads, partition, expired);
          try (Run run =
              sandbox.open(
                  new Scope(route.database().getId(), route.container().getId(), link, store))) {
            try {
              Outcome.Builder outcome = work.apply(run);
              return transaction.commit(outcome.setScriptLog(run.log()));
            } catch (OrreryException failure) {
              return transaction.abort(
                  Transaction.refusal(definite(failure)).setScriptLog(run.log()));
            }
          }
        });
  }

  private Outcome.Builder procedure(Run run) {
    RunProcedure asked = call.getProcedure();
    Script script =
        Scripts.require(route.container(), ScriptKind.PROCEDURE, asked.getId(), call.getByRid());
    return Outcome.newBuilder()
        .setStatus(200)
        .setBody(run.procedure(script.getSource(), asked.getArguments()));
  }

  private Outcome.Builder write(Run run) {
    WriteItem.Builder asked = call.getWrite().toBuilder().setKey(call.getKey()).setMinimal(false);
    String operation =
        CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, asked.getKind().name());
    List<Script> before = triggers(asked.getPreTriggersList(), "Pre", operation);
    List<Script> after = triggers(asked.getPostTriggersList(), "Post", operation);
    for (Script trigger : before) {
      asked.setBody(run.preTrigger(trigger.getSource(), operation, asked.getBody()));
    }
    ItemWrite write = ItemWrites.prepare(asked.build(), call.getByRid(), route);
    ByteString deleted =
        after.isEmpty() || write.getKind() != WriteItem.Kind.DELETE
            ? ByteString.EMPTY
            : body(write.toBuilder().setKind(WriteItem.Kind.READ).build());
    Outcome.Builder outcome = transaction.execute(write);
    if (outcome.getStatus() >= 400) {
      throw new OrreryException(outcome.getStatus(), outcome.getSubStatus(), outcome.getMessage());
    }
    ByteString response =
        deleted.concat(
            ItemWrites.answer(Response.newBuilder(), write, outcome.build(), route).getBody());
    for (Script trigger : after) {
      response = run.postTrigger(trigger.getSource(), operation, asked.getBody(), response);
    }
    return outcome.setBody(
        call.getWrite().getMinimal() || write.getKind() == WriteItem.Kind.DELETE
            ? ByteString.EMPTY
            : response);
  }

  /** The item as the transaction has it, or nothing. */
  ByteString body(ItemWrite read) {
    return ItemWrites.answer(Response.newBuilder(), read, transaction.execute(read).build(), route)
        .getBody();
  }

  private List<Script> triggers(List<String> ids, String type, String operation) {
    List<Script> triggers = new ArrayList<>();
    for (String id : ids) {
      Script trigger =
          Scripts.find(route.container(), ScriptKind.TRIGGER, id, false)
              .orElseThrow(() -> badRequest("The container has no trigger '" + id + "'."));
      if (!trigger.getTriggerType().equals(type)
          || !fires(trigger.getTriggerOperation(), operation)) {
        throw badRequest(
            "'%s' is a %s trigger for %s, not a %s trigger for %s."
                .formatted(
                    id, trigger.getTriggerType(), trigger.getTriggerOperation(), type, operation));
      }
      triggers.add(trigger);
    }
    return triggers;
  }

  private static boolean fires(String declared, String operation) {
    return declared.equals("All")
        || declared.equals(operation)
        || switch (operation) {
          case "Upsert" -> !declared.equals("Delete");
          case "Replace", "Patch" -> declared.equals("Update") || declared.equals("Replace");
          default -> false;
        };
  }
}
