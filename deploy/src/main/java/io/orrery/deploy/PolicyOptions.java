package io.orrery.deploy;

import static io.orrery.deploy.OptionValue.parse;

import io.orrery.proto.api.Configure;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.FailoverMode;
import io.orrery.server.config.Spellings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The account's consistency and failover settings, as {@code up} and {@code configure} take them.
 */
final class PolicyOptions {
  @Option(
      names = "--consistency",
      paramLabel = "LEVEL",
      description = "Strong, BoundedStaleness, Session (at first), ConsistentPrefix or Eventual.")
  @Nullable ConsistencyLevel level;

  @Option(
      names = "--max-staleness-ops",
      paramLabel = "K",
      description = "The most commits by which a bounded read may lag (at first 1000).")
  @Nullable String operations;

  @Option(
      names = "--max-staleness-seconds",
      paramLabel = "T",
      description = "The most seconds by which a bounded read may lag (at first 5).")
  @Nullable String seconds;

  @Option(
      names = "--failover",
      paramLabel = "MODE",
      description = "manual, automatic, or default: automatic under Strong and otherwise manual.")
  @Nullable FailoverMode failover;

  @Option(
      names = "--multi-write",
      negatable = true,
      description = "Let every region take writes, under Session or a weaker level.")
  @Nullable Boolean multiWrite;

  /** Has only the settings that were given. */
  Configure.Builder changes() {
    Configure.Builder changes = Configure.newBuilder();
    if (level != null) {
      changes.setLevel(level);
    }
    if (operations != null) {
      changes.setMaxStalenessOps(parse("--max-staleness-ops", operations, Spellings::stalenessOps));
    }
    if (seconds != null) {
      changes.setMaxStalenessSeconds(
          parse("--max-staleness-seconds", seconds, Spellings::stalenessSeconds));
    }
    if (failover != null) {
      changes.setFailover(failover);
    }
    if (multiWrite != null) {
      changes.setMultiWrite(multiWrite);
    }
    return changes;
  }
}
