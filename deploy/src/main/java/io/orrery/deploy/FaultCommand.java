package io.orrery.deploy;

import static io.orrery.deploy.OptionValue.parse;

import io.orrery.client.OrreryClient;
import io.orrery.deploy.status.FaultView;
import io.orrery.deploy.status.StatusText;
import io.orrery.proto.api.Fault;
import io.orrery.server.config.Spellings;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "fault",
    description = "Simulate a slow link, a broken link or an outage.",
    footer = {
      "",
      "A and B each name a region or a node.",
      "  delay A B 200ms   Set the round trip between A and B.",
      "  cut A B           Drop all traffic between them.",
      "  isolate A         Cut A from all the others. Clients still reach it.",
      "  outage A          Isolate A, and drop its clients too.",
      "  heal              Remove every fault."
    })
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class FaultCommand extends AdminCommand {
  enum Kind {
    DELAY(Fault.Kind.DELAY, 3, "delay A B TIME"),
    CUT(Fault.Kind.CUT, 2, "cut A B"),
    ISOLATE(Fault.Kind.ISOLATE, 1, "isolate A"),
    OUTAGE(Fault.Kind.OUTAGE, 1, "outage A"),
    HEAL(Fault.Kind.HEAL, 0, "heal");

    private final Fault.Kind kind;
    private final int arguments;
    private final String usage;

    Kind(Fault.Kind kind, int arguments, String usage) {
      this.kind = kind;
      this.arguments = arguments;
      this.usage = usage;
    }
  }

  @Parameters(index = "0", paramLabel = "KIND", description = "One of those below.")
  Kind kind;

  @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "What that kind takes.")
  List<String> arguments = List.of();

  @Option(names = "--one-way", description = "With cut: drop only what A sends to B.")
  boolean oneWay;

  @Override
  void run(OrreryClient client) throws IOException {
    checkUsage(arguments.size() == kind.arguments, "Expected: orrery fault " + kind.usage);
    checkUsage(!oneWay || kind == Kind.CUT, "--one-way goes only with cut");
    Fault.Builder fault = Fault.newBuilder().setKind(oneWay ? Fault.Kind.CUT_ONE_WAY : kind.kind);
    if (kind.arguments > 0) {
      fault.setA(arguments.get(0));
    }
    if (kind.arguments > 1) {
      fault.setB(arguments.get(1));
    }
    if (kind == Kind.DELAY) {
      fault.setRoundTripMillis(
          (int) parse("TIME", arguments.get(2), Spellings::roundTrip).toMillis());
    }
    List<FaultView> inForce =
        client.admin().fault(fault.build()).execute().stream().map(FaultView::of).toList();
    print(inForce, StatusText.faults(inForce));
  }
}
