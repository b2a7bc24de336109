package io.orrery.deploy;

import io.orrery.client.OrreryClient;
import io.orrery.deploy.status.Verification;
import io.orrery.deploy.status.Verification.Verdict;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description =
        "Compare the replicas of every partition. Fails if any differs or does not answer.")
final class VerifyCommand extends AdminCommand {
  @Option(names = "--database", paramLabel = "ID", description = "With --container: only that one.")
  @Nullable String database;

  @Option(names = "--container", paramLabel = "ID", description = "The container to verify.")
  @Nullable String container;

  @Override
  void run(OrreryClient client) throws IOException {
    checkUsage((database == null) == (container == null), "--database and --container go together");
    Verification result =
        Verification.of(
            database == null || container == null
                ? client.admin().verify().execute()
                : client.admin().verify(client.container(database, container)).execute());
    print(result, result.describe());
    if (!result.identical()) {
      throw new IOException(
          "Of %s partitions, %s had replicas that differ, and %s had one that did not answer"
              .formatted(
                  result.partitions().size(),
                  result.count(Verdict.DIFFERENT),
                  result.count(Verdict.UNANSWERED)));
    }
  }
}
