package io.orrery.deploy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.bench.PauseBench;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "pauses",
    description =
        "Time the first write after a leader is killed, a container is asked for, and the write region is isolated.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class BenchPausesCommand implements Callable<Integer> {
  private static final int MAX_ROUNDS = 100;
  private static final String ROW = "%-28s %9s %9s %9s%n";

  @Spec CommandSpec spec;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      defaultValue = "7",
      description = "How often to time each (default: ${DEFAULT-VALUE}).")
  int rounds;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  /** The shape of the JSON output. */
  record Report(List<PauseBench.Pause> results) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (rounds < 1 || rounds > MAX_ROUNDS) {
      throw new ParameterException(spec.commandLine(), "--rounds must be from 1 to " + MAX_ROUNDS);
    }
    List<PauseBench.Pause> pauses;
    try (ScratchFolder scratch = new ScratchFolder("orrery-bench")) {
      pauses = new PauseBench(rounds, spec.commandLine().getErr()::println).run(scratch.path());
    }
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(new ObjectMapper().writeValueAsString(new Report(pauses)));
      return 0;
    }
    out.printf(ROW, "First write after", "least ms", "median ms", "most ms");
    pauses.forEach(
        p -> out.printf(ROW, p.after(), p.millis().get(0), p.median(), p.millis().get(rounds - 1)));
    return 0;
  }
}
