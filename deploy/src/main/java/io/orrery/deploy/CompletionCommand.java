package io.orrery.deploy;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    description = "Print a script that completes commands and options in Bash and Zsh.",
    footer = {"", "To turn it on: source <(orrery completion)"})
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class CompletionCommand implements Runnable {
  @Spec CommandSpec spec;

  @Override
  public void run() {
    spec.commandLine().getOut().println(AutoComplete.bash("orrery", spec.root().commandLine()));
  }
}
