package io.orrery.deploy;

import io.orrery.server.secrets.Secrets;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "secrets",
    description = "Generate the key and certificates that a cluster's nodes share, if missing.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class SecretsCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin SecretOptions wanted;

  @Parameters(paramLabel = "DIR", description = "The folder to give each node as 'secrets'.")
  Path folder;

  @Override
  public Integer call() throws IOException {
    Optional<String> key = wanted.key();
    Secrets secrets = Secrets.open(folder, wanted.hostNames());
    if (key.isPresent()) {
      secrets.replaceAccountKey(key.get());
    }
    spec.commandLine().getOut().println("The key is in " + secrets.accountKeyFile());
    spec.commandLine().getOut().println("Clients should trust " + secrets.caCertificate());
    return 0;
  }
}
