package io.orrery.chaos.check;

import io.orrery.chaos.history.BadHistoryException;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.HistoryFile;
import io.orrery.chaos.history.HistoryFile.Format;
import io.orrery.chaos.history.Op;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The models that a saved history can be checked against, by name.
 *
 * @param initial the value that registers start with, or null for unset
 */
public record Models(@Nullable Object initial, long maxStalenessOps, Duration maxStaleness) {
  public static final List<String> NAMES =
      List.of(
          "cas-register",
          "kv-get-put-append",
          "list-append",
          "set",
          "session",
          "staleness",
          "prefix",
          "convergence");

  public List<Finding> check(String model, HistoryFile file) {
    History history = file.history();
    boolean ours = file.format() == Format.ORRERY;
    if (initial != null && file.format() == Format.JEPSEN_LOG) {
      throw new BadHistoryException("in a Jepsen log a register starts unset; drop --initial");
    }
    // Knossos takes a read of nil to say nothing. A register that starts set is never unset, so
    // there nil can have no other meaning.
    History checked =
        initial != null && file.format() == Format.EDN
            ? history.only(op -> !op.is(Op.READ) || op.result() != null || !op.ok())
            : history;
    List<Checker> checkers =
        switch (model) {
          case "cas-register" -> List.of(new Linearizability(initial));
          case "kv-get-put-append" -> List.of(new Linearizability(initial == null ? "" : initial));
          case "list-append" -> List.of(new ListOrder(), new StrictSerializability());
          case "set" ->
              ours
                  ? List.of(new WrittenValues(), new Durability(Long.MAX_VALUE))
                  : List.of(new FinalSet());
          case "session" -> List.of(new SessionGuarantees(), new WrittenValues());
          case "staleness" ->
              List.of(new Staleness(maxStalenessOps, maxStaleness), new WrittenValues());
          case "prefix" -> List.of(new ConsistentPrefix(), new WrittenValues());
          case "convergence" -> List.of(new Convergence());
          default ->
              throw new IllegalArgumentException(
                  "unknown model '" + model + "'; choose from " + String.join(", ", NAMES));
        };
    return checkers.stream().map(checker -> checker.inEachPartition().check(checked)).toList();
  }
}
