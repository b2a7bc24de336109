package io.orrery.deploy.chaos;

import static com.google.common.base.Preconditions.checkArgument;

import io.orrery.chaos.check.Coverage;
import io.orrery.chaos.check.Finding;
import io.orrery.chaos.check.Models;
import io.orrery.chaos.check.Promise;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.HistoryFile;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.report.RunReport;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.FailoverMode;
import io.orrery.proto.api.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "check",
    description = "Check a saved history: a run's history.jsonl, Jepsen's EDN, or a Jepsen log.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = ChaosCommand.EXIT_CODES,
    exitCodeOnExecutionException = ChaosCommand.NO_VERDICT)
final class CheckCommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", description = "The history.")
  Path file = Path.of("");

  @Option(
      names = "--model",
      paramLabel = "MODEL",
      description =
          "cas-register, kv-get-put-append, list-append, set, session, staleness, prefix or"
              + " convergence.")
  @Nullable String model;

  @Option(
      names = "--expect",
      paramLabel = "LEVEL",
      description = "Instead of a model: hold a run's history.jsonl to all that a level promises.")
  @Nullable ConsistencyLevel expected;

  @Option(
      names = "--initial",
      paramLabel = "EDN",
      description = "What registers start with, such as 0 (default: nil, which is unset).")
  String initial = "nil";

  @Mixin Bounds bounds = new Bounds();

  @Option(names = "--report", paramLabel = "FILE", description = "Also write an HTML report.")
  @Nullable Path report;

  @Mixin Output output = new Output();

  @Override
  public Integer call() throws Exception {
    checkArgument((model == null) != (expected == null), "give either --model or --expect");
    return Output.withinMemory(this::check);
  }

  private int check() throws IOException {
    HistoryFile saved = HistoryFile.read(file);
    checkArgument(
        report == null || Files.notExists(report) || !Files.isSameFile(report, file),
        "--report would overwrite the history");
    History history = saved.history();
    Policy policy =
        bounds.policy(
            Objects.requireNonNullElse(expected, ConsistencyLevel.STRONG), FailoverMode.BY_LEVEL);
    List<Finding> findings = new ArrayList<>();
    if (model != null) {
      Models models =
          new Models(HistoryFile.value(initial), bounds.ops, Duration.ofSeconds(bounds.seconds));
      findings.addAll(models.check(model, saved));
    } else {
      checkArgument(
          saved.format() == HistoryFile.Format.ORRERY,
          "--expect needs a run's history.jsonl; check Jepsen's formats with --model");
      findings.addAll(Promise.of(policy.getLevel(), policy).check(history));
      List<Op> faults = history.where(op -> op.process() == Op.NEMESIS);
      findings.add(
          new Coverage(faults.stream().map(Op::function).distinct().toList()).check(history));
    }
    if (report != null) {
      new RunReport(file.toString(), output.commandAgain(), history, findings, List.of())
          .write(report);
    }
    return output.verdict(findings, history);
  }
}
