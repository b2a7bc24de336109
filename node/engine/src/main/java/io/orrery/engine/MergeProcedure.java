package io.orrery.engine;

import com.google.protobuf.ByteString;
import io.orrery.model.Scripts;
import io.orrery.proto.api.PartitionKey;
import io.orrery.proto.api.ScriptKind;
import io.orrery.proto.api.WriteItem;
import io.orrery.proto.catalog.Script;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.peer.ItemRead;
import io.orrery.proto.peer.ItemWrite;
import io.orrery.proto.peer.ScriptCall;
import io.orrery.replication.partition.Evaluator;
import io.orrery.script.Run;
import io.orrery.script.Sandbox;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a container's merge procedure on conflicts, in the commit that removes them. */
final class MergeProcedure {
  private static final Logger LOG = LoggerFactory.getLogger(MergeProcedure.class);

  private final Route route;
  private final Evaluator.View view;
  private final ScriptEvaluation evaluation;

  private MergeProcedure(Route route, Evaluator.View view, ScriptEvaluation evaluation) {
    this.route = route;
    this.view = view;
    this.evaluation = evaluation;
  }

  /** If the procedure is missing or fails, the conflicts go to the feed instead. */
  static Commit.Builder run(ScriptCall call, Hosted hosted, Evaluator.View view, Sandbox sandbox) {
    List<Conflict> conflicts =
        call.getMerge().getConflictsList().stream()
            .map(view.applied()::conflict)
            .filter(Objects::nonNull)
            .toList();
    Commit.Builder commit = Commit.newBuilder();
    // After a split, both halves start with all the conflicts.
    if (!conflicts.isEmpty() && hosted.span().contains(call.getEpk())) {
      Route route = hosted.route();
      Mutation first = conflicts.get(0).getLost();
      PartitionKey key =
          first.getKind() == Mutation.Kind.DELETE
              ? first.getKey()
              : route.parser().parse(first.getItem().getBody()).key();
      ScriptEvaluation evaluation =
          new ScriptEvaluation(call.toBuilder().setKey(key).build(), hosted, view, sandbox);
      commit =
          evaluation.run(run -> new MergeProcedure(route, view, evaluation).merge(conflicts, run));
      if (commit.getOutcome().getStatus() == 429 || commit.getOutcome().getStatus() == 503) {
        return commit;
      }
      if (commit.getOutcome().getStatus() >= 400) {
        LOG.warn(
            "the merge procedure of container {} failed with status {}, so the conflict is in the feed",
            route.rid(),
            commit.getOutcome().getStatus());
        commit.addAllConflicts(
            conflicts.stream().map(conflict -> conflict.toBuilder().clearState().build()).toList());
      }
    }
    return commit
        .addAllResolved(
            conflicts.stream().map(conflict -> conflict.toBuilder().clearLost().build()).toList())
        .setOutcome(Outcome.newBuilder().setStatus(200));
  }

  private Outcome.Builder merge(List<Conflict> conflicts, Run run) {
    Script procedure =
        Scripts.require(
            route.container(), ScriptKind.PROCEDURE, route.conflictPolicy().procedure(), false);
    conflicts.forEach(
        conflict -> run.procedure(procedure.getSource(), arguments(conflict.getLost())));
    return Outcome.newBuilder().setStatus(200);
  }

  /** As in Azure: incomingItem, existingItem, isTombstone and conflictingItems. */
  private ByteString arguments(Mutation incoming) {
    boolean insert = incoming.getKind() == Mutation.Kind.CREATE;
    String existing = item(incoming.getEpk(), incoming.getIdBytes());
    Set<ByteString> others =
        new LinkedHashSet<>(insert ? List.of(incoming.getIdBytes()) : List.of());
    incoming.getItem().getUniqueList().stream()
        .flatMap(term -> view.holdersOf(term).stream())
        .map(place -> place.substring(incoming.getEpk().size()))
        .filter(id -> !id.equals(incoming.getIdBytes()))
        .forEach(others::add);
    return ByteString.copyFromUtf8(
        "[%s,%s,%s,[%s]]"
            .formatted(
                incoming.getKind() == Mutation.Kind.DELETE
                    ? "null"
                    : route.renderer().render(incoming.getItem()).toStringUtf8(),
                insert || existing.isEmpty() ? "null" : existing,
                !insert && existing.isEmpty(),
                others.stream()
                    .map(id -> item(incoming.getEpk(), id))
                    .filter(item -> !item.isEmpty())
                    .collect(Collectors.joining(","))));
  }

  private String item(ByteString epk, ByteString id) {
    return evaluation
        .body(
            ItemWrite.newBuilder()
                .setKind(WriteItem.Kind.READ)
                .setItem(ItemRead.newBuilder().setEpk(epk).setIdBytes(id))
                .build())
        .toStringUtf8();
  }
}
