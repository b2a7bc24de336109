package io.orrery.chaos.run;

import io.orrery.chaos.check.Coverage;
import io.orrery.chaos.check.Finding;
import io.orrery.chaos.check.Verdict;
import io.orrery.chaos.cluster.Cluster;
import io.orrery.chaos.cluster.Operator;
import io.orrery.chaos.cluster.Venue;
import io.orrery.chaos.history.EdnExport;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.JsonHistory;
import io.orrery.chaos.history.Recorder;
import io.orrery.chaos.nemesis.Nemeses;
import io.orrery.chaos.nemesis.Nemesis;
import io.orrery.chaos.report.RunReport;
import io.orrery.chaos.report.RunReport.LagSample;
import io.orrery.chaos.store.OrreryStore;
import io.orrery.chaos.store.SdkJvm;
import io.orrery.chaos.store.SdkStore;
import io.orrery.chaos.store.Store;
import io.orrery.chaos.workload.Load;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Carries out a plan, and leaves the histories, the report and the nodes' logs in a folder. */
public record ChaosRun(Plan plan, Venue venue, Path folder, Consumer<String> progress) {
  public static final String REPORT = "report.html";

  private record Recording(History history, List<LagSample> lags) {}

  /** The title and the command are for the report. */
  public RunReport run(String title, String command) throws IOException, InterruptedException {
    List<Nemesis> nemeses = plan.schedule().nemeses();
    Nemeses.checkPossible(nemeses, venue.containers());
    venue.checkFits(plan.topology());
    OutputFolder.claim(folder);
    progress.accept("Starting " + plan.topology().nodes().size() + " data nodes");
    Recording recording;
    try (Cluster cluster =
        venue.start(
            plan.topology(),
            Nemeses.needLoopDisks(nemeses),
            folder.resolve(OutputFolder.CLUSTER))) {
      recording = record(cluster);
    }
    History history = recording.history();
    JsonHistory.write(history, folder.resolve("history.jsonl"));
    EdnExport.write(history, folder.resolve("history.edn"));
    List<Finding> findings = new ArrayList<>(plan.promise().check(history));
    findings.add(new Coverage(nemeses.stream().map(Nemesis::name).toList()).check(history));
    RunReport report = new RunReport(title, command, history, findings, recording.lags());
    report.write(folder.resolve(REPORT));
    if (Verdict.of(findings) == Verdict.VALID) {
      OutputFolder.discardData(folder);
    }
    return report;
  }

  private Recording record(Cluster cluster) throws IOException, InterruptedException {
    Plan.Traffic traffic = plan.traffic();
    List<String> regions = plan.topology().regionNames();
    Random random = new Random(plan.seed());
    try (Operator operator = new Operator(cluster)) {
      operator.setUp(traffic.partitions());
      try (Store store = connect(cluster)) {
        Recorder recorder = new Recorder();
        List<String> watched =
            traffic.client() != Plan.Client.ORRERY
                ? List.of()
                : List.copyOf(cluster.sideDoors().keySet());
        Load.Shape shape =
            new Load.Shape(
                traffic.workload(), operator.partitions(), regions, watched, traffic.rate());
        try (Stage stage = new Stage(cluster, operator, recorder, plan.recovery(), progress);
            Load load = new Load(shape, store, recorder, random)) {
          plan.schedule().play(stage, random);
          load.finish();
          if (stage.recover()) {
            FinalState state = new FinalState(operator, recorder, plan.recovery());
            state.readRegions(regions);
            state.readConflicts(plan.topology().policy().getMultiWrite());
            state.readDigests();
          }
          return new Recording(recorder.history(), stage.lags());
        }
      }
    }
  }

  private Store connect(Cluster cluster) throws IOException, InterruptedException {
    return switch (plan.traffic().client()) {
      case ORRERY -> new OrreryStore(cluster);
      case SDK, DIRECT ->
          SdkStore.start(
              new SdkJvm(cluster.file(), venue.home(), folder.resolve(OutputFolder.CLUSTER)),
              plan.traffic().client() == Plan.Client.DIRECT);
    };
  }
}
