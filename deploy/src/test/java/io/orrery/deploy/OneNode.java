package io.orrery.deploy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.orrery.client.Capacity;
import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.OrreryClient;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real node for one test class, with a client and the database "app". */
final class OneNode implements BeforeAllCallback, AfterAllCallback {
  /** Enough for four physical partitions. */
  static final Capacity FOUR_PARTITIONS = Capacity.manual(24_000);

  Path folder;
  OrreryClient client;

  private final UnaryOperator<LocalOptions> options;
  private LocalCluster cluster;

  OneNode(UnaryOperator<LocalOptions> options) {
    this.options = options;
  }

  @Override
  public void beforeAll(ExtensionContext context) throws Exception {
    folder = Files.createTempDirectory("orrery-test");
    cluster =
        LocalCluster.start(
            options.apply(
                LocalOptions.in(folder).regions("west").nodes(1).unthrottled().freePorts()));
    client = connect();
    client.createDatabase("app").execute();
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    client.close();
    cluster.close();
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  OrreryClient connect() throws IOException {
    return OrreryClient.builder(ClusterFile.read(folder)).build();
  }

  Container create(ContainerSpec spec) {
    return client.database("app").createContainer(spec).execute();
  }
}
