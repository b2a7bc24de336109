package io.orrery.deploy.chaos;

import picocli.CommandLine.Command;

/** Groups the commands that give a verdict. */
@Command(
    name = "chaos",
    description = "Break a cluster under load, and check what its clients saw.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {RunCommand.class, CheckCommand.class})
public final class ChaosCommand {
  /** Exit code 1 says "invalid", so a command that cannot run must not use it. */
  static final int NO_VERDICT = 2;

  static final String EXIT_CODES = "%nExit code: 0 valid, 1 invalid, 2 unknown or could not run.";

  private ChaosCommand() {}
}
