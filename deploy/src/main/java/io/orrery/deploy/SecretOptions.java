package io.orrery.deploy;

import static io.orrery.deploy.OptionValue.parse;

import io.orrery.server.config.Spellings;
import io.orrery.server.secrets.Secrets;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that generate secrets. */
final class SecretOptions {
  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "The account key, in Base64 (default: $$ORRERY_KEY, or a generated one).")
  @Nullable String key;

  @Option(
      names = "--host-names",
      split = ",",
      paramLabel = "NAME",
      description = "Names for the generated certificate to cover, beside loopback.")
  List<String> hostNames = List.of();

  Optional<String> key() {
    if (key != null) {
      return Optional.of(parse("--key", key, Secrets::checkKey));
    }
    return Optional.ofNullable(System.getenv("ORRERY_KEY"))
        .filter(given -> !given.isEmpty())
        .map(given -> parse("ORRERY_KEY", given, Secrets::checkKey));
  }

  List<String> hostNames() {
    return hostNames.stream()
        .filter(name -> !name.isBlank())
        .map(name -> parse("--host-names", name.strip(), Spellings::host))
        .toList();
  }
}
