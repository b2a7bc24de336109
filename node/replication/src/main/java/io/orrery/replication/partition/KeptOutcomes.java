package io.orrery.replication.partition;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Outcome;
import io.orrery.replication.raft.RaftProfile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** An outcome travels with its commit, so it leaves out what the commit says, and must fit. */
final class KeptOutcomes {
  /** Leaves room for the commit's position, and for a batch's statuses and messages. */
  private static final int MOST_BYTES = RaftProfile.MAX_ENTRY_BYTES - (96 << 10);

  private KeptOutcomes() {}

  static Outcome slim(Outcome outcome, List<Mutation> mutations) {
    if (outcome.getBody().isEmpty() && outcome.getResultsCount() == 0) {
      return outcome;
    }
    Map<Long, ByteString> written = bodies(mutations);
    Outcome slim =
        change(
            outcome,
            part ->
                !part.getBody().isEmpty()
                        && part.getBody().equals(written.get(part.getItemNumber()))
                    ? part.toBuilder().clearBody().setBodyInCommit(true).build()
                    : part);
    int bytes =
        slim.getSerializedSize() + mutations.stream().mapToInt(Mutation::getSerializedSize).sum();
    return bytes <= MOST_BYTES ? slim : forgotten(outcome);
  }

  /** The supplier gives the outcome's commit first, if the change log still has it. */
  static Outcome restore(Outcome kept, Supplier<List<Commit>> log) {
    if (!kept.getBodyInCommit()
        && kept.getResultsList().stream().noneMatch(Outcome::getBodyInCommit)) {
      return kept;
    }
    List<Commit> commits = log.get();
    if (commits.isEmpty()
        || commits.get(0).getLsn() != (kept.getLsn() != 0 ? kept.getLsn() : kept.getSequence())) {
      return forgotten(kept);
    }
    Map<Long, ByteString> written = bodies(commits.get(0).getMutationsList());
    return change(
        kept,
        part ->
            part.getBodyInCommit()
                ? part.toBuilder()
                    .clearBodyInCommit()
                    .setBody(requireNonNull(written.get(part.getItemNumber())))
                    .build()
                : part);
  }

  /** A tentative commit's outcome, as its verdict keeps it for a retry in any region. */
  static Outcome confirmed(Outcome tentative, Commit.Builder verdict, long lsn) {
    Outcome kept = tentative.toBuilder().clearSequence().setLsn(lsn).build();
    Set<Long> written = bodies(verdict.getMutationsList()).keySet();
    boolean whole =
        verdict.getConflictsCount() == 0
            && Stream.concat(Stream.of(kept), kept.getResultsList().stream())
                .allMatch(
                    part -> !part.getBodyInCommit() || written.contains(part.getItemNumber()));
    Outcome answerable = whole ? kept : restore(kept, List::of);
    return verdict.build().getSerializedSize() + answerable.getSerializedSize() <= MOST_BYTES
        ? answerable
        : forgotten(kept);
  }

  private static Outcome forgotten(Outcome outcome) {
    return Outcome.newBuilder()
        .setStatus(outcome.getStatus())
        .setLsn(outcome.getLsn())
        .setSequence(outcome.getSequence())
        .setCharge(outcome.getCharge())
        .setForgotten(true)
        .build();
  }

  private static Outcome change(Outcome outcome, UnaryOperator<Outcome> each) {
    return each.apply(outcome).toBuilder()
        .clearResults()
        .addAllResults(outcome.getResultsList().stream().map(each).toList())
        .build();
  }

  private static Map<Long, ByteString> bodies(List<Mutation> mutations) {
    Map<Long, ByteString> bodies = new HashMap<>();
    mutations.forEach(
        mutation -> bodies.put(mutation.getItem().getNumber(), mutation.getItem().getBody()));
    return bodies;
  }
}
