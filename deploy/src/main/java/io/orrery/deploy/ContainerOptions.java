package io.orrery.deploy;

import io.orrery.client.Container;
import io.orrery.client.OrreryClient;
import picocli.CommandLine.Option;

/** The options that name a container. Include it with {@code @Mixin}. */
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class ContainerOptions {
  @Option(names = "--database", paramLabel = "ID", required = true, description = "The database.")
  String database;

  @Option(names = "--container", paramLabel = "ID", required = true, description = "The container.")
  String container;

  Container in(OrreryClient client) {
    return client.container(database, container);
  }

  @Override
  public String toString() {
    return database + "/" + container;
  }
}
